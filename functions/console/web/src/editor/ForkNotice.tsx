import { useQuery } from '@tanstack/react-query';
import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { api, ask } from '../api/client';
import { runQuery } from '../api/queries';
import { useChange } from '../api/useChange';
import { Button } from '../ui/Button';
import { Notice } from '../ui/states';
import { nameOf, type Work } from './useWork';

/** Shown to someone who came from a run, to change the workflow and fork that run with the change. */
export function ForkNotice({ work, onOutcome }: { work: Work; onOutcome: (error: Error | null) => void }): ReactNode {
  const [query] = useSearchParams();
  const [, navigate] = useLocation();
  const [run, from] = [query.get('fork') ?? '', query.get('from') ?? undefined];
  const forked = useQuery({ ...runQuery(run), enabled: run !== '' }).data;
  const forking = useChange(
    async () => {
      if (forked?.workflow !== nameOf(work.source))
        throw new Error(`A fork is a run of the same workflow, so its name must stay ${forked?.workflow ?? 'as it was'}.`);
      const { version } = await work.save();
      return ask(
        api.POST('/executions/{run_id}/fork', {
          params: { path: { run_id: run } },
          body: { version, from, visit: Number(query.get('visit')) || undefined },
        }),
      );
    },
    (fork) => navigate(`/runs/${fork.id}`),
  );
  return (
    run && (
      <Notice
        action={
          <Button
            look="primary"
            icon={GitFork}
            busy={forking.isPending}
            disabled={!forked}
            onClick={() => forking.mutate(undefined, { onError: (error) => onOutcome(error) })}
          >
            Save and fork
          </Button>
        }
      >
        Make your changes, and then fork <Link href={`/runs/${encodeURIComponent(run)}`}>the run</Link>
        {from && (
          <>
            {' '}
            from <code>{from}</code>
          </>
        )}
        . The steps before the first change are reused, and cost nothing.
        {forked &&
          work.saved &&
          forked.version !== work.saved.version &&
          ` The run is of version ${forked.version}, and this is version ${work.saved.version}; Versions can open the other.`}
      </Notice>
    )
  );
}
