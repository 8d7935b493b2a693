import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';

/** A request that changes something. All that is on screen is read again after it. */
export function useChange<Result, Given = void>(
  change: (given: Given) => Promise<Result>,
  done?: (result: Result) => void,
): UseMutationResult<Result, Error, Given> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSuccess: (result) => done?.(result),
    onSettled: () => void queries.invalidateQueries({ predicate: (query) => !query.meta?.unchanging }),
  });
}
