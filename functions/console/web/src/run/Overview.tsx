import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import type { Run } from '../api/types';
import { useChange } from '../api/useChange';
import { WaitCard } from '../inbox/WaitCard';
import { Button } from '../ui/Button';
import { plural, took } from '../ui/format';
import { Facts, Time } from '../ui/layout';
import { Failure, Notice } from '../ui/states';
import { Value } from '../ui/Value';
import { ErrorNotice, usageFacts } from './facts';
import { stepQuery } from './StepPanel';

/** A map may open hundreds at once. */
const mostWaits = 10;

export function Overview({ run }: { run: Run }): ReactNode {
  const waits = run.waiting ?? [];
  const first = run.steps?.find((step) => step.type === 'input' && step.status === 'completed');
  const whole = useQuery({ ...stepQuery(run, first ?? { node: '', visit: 1 }), enabled: first?.output_omitted === true }).data;
  return (
    <div className="stack padded">
      {waits.slice(0, mostWaits).map((wait) => (
        <WaitCard key={wait.wait_id} run={run} wait={wait} />
      ))}
      {waits.length > mostWaits && (
        <Notice>
          {plural(waits.length - mostWaits, 'more wait')} can be found in <Link href="/approvals">Approvals</Link>.
        </Notice>
      )}
      <Queue run={run} />
      <ErrorNotice error={run.error} />
      {run.status === 'completed' && <Value title="Output" value={run.output} />}
      <Facts
        facts={{
          ...usageFacts(run.usage),
          Took: took(run.created_at, run.ended_at),
          Started: <Time at={run.created_at} />,
          'Started by': run.started_by,
          'Stopped by': run.stopped_by,
          'Forked from': run.forked_from && (
            <Link href={`/runs/${run.forked_from.run}`}>
              {run.forked_from.from ?? 'the start'} of …{run.forked_from.run.slice(-6)}
            </Link>
          ),
          ...Object.fromEntries(Object.entries(run.scope ?? {}).map(([label, value]) => [`Scope: ${label}`, value])),
        }}
      />
      {first && <Value title="Input" value={whole?.output ?? first.output} />}
      {run.notifications
        ?.filter((sent) => sent.error && sent.status !== 'sent')
        .map((sent, i) => (
          <Notice key={i} tone="warn">
            A notification by {sent.channel} {sent.recipient && `to ${sent.recipient}`} was not sent: {sent.error}
          </Notice>
        ))}
      <p className="muted small">Choose a node, or a step of the timeline, to see what it did.</p>
    </div>
  );
}

/** Says what a run that is not at work waits for. */
function Queue({ run }: { run: Run }): ReactNode {
  const mayTakePart = useMay('takePart');
  const reviving = useChange(() => ask(api.POST('/executions/{run_id}/revive', { params: { path: { run_id: run.id } }, body: {} })));
  if (run.queue) {
    return (
      <Notice>
        {run.queue.reason === 'key'
          ? `Another run holds the key ${run.queue.key ?? ''}.`
          : `All ${run.queue.max_concurrent_runs ?? ''} slots are taken.`}
        {run.queue.holders?.map(({ id }) => (
          <p key={id}>
            <Link href={`/runs/${id}`}>{id}</Link>
          </p>
        ))}
      </Notice>
    );
  }
  if (run.status !== 'queued') return null;
  return (
    <>
      <Notice
        action={
          mayTakePart && (
            <Button busy={reviving.isPending} onClick={() => reviving.mutate()}>
              Wake it
            </Button>
          )
        }
      >
        No worker has picked this run up yet.
      </Notice>
      <Failure error={reviving.error} />
    </>
  );
}
