import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { api, ask, bundle, mainFile } from '../api/client';
import type { Finding, Source } from '../api/types';
import { useSettled } from '../ui/useSettled';
import { read } from '../yaml/read';

export interface Verdict {
  /** Undefined until there are any to be had. */
  findings: Finding[] | undefined;
  /** Whether they are of the text as it is now. */
  current: boolean;
  error: Error | null;
  again: () => void;
}

/** Validates as the text changes, if it is asked to. A mistake in the YAML is always reported. */
export function useFindings(source: Source, enabled: boolean): Verdict {
  const settled = useSettled(source);
  const query = useQuery({
    queryKey: ['findings', settled],
    queryFn: async () => (await ask(api.POST('/validate', bundle(settled)))).findings ?? [],
    enabled,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const mistake = useMemo((): Finding[] | undefined => {
    const { error } = read(source.text);
    return error && [{ ...error, file: mainFile, node: '', rule: 'syntax', severity: 'error' }];
  }, [source.text]);
  return {
    findings: mistake ?? query.data,
    current: Boolean(mistake) || (settled === source && !query.isFetching && !query.isPlaceholderData),
    error: query.error,
    again: () => void query.refetch(),
  };
}
