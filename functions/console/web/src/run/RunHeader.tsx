import { GitFork, RotateCcw, Square } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import type { Run } from '../api/types';
import { Input } from '../form/Labelled';
import { FormDialog, Opener } from '../ui/Dialog';
import { Badge } from '../ui/Status';
import { ForkDialog, RetryDialog } from './redo';
import { RunStatus } from './RunStatus';
import { hasEnded } from './useEvents';

export function RunHeader({ run }: { run: Run }): ReactNode {
  const [mayRun, mayEdit] = [useMay('run'), useMay('edit')];
  // The builder's runs are of a workflow that has no page.
  const isOurs = run.workflow.startsWith('_');
  return (
    <header className="toolbar row">
      <h1 className="cut">{isOurs ? run.workflow : <Link href={`/workflows/${run.workflow}`}>{run.workflow}</Link>}</h1>
      <div className="row grow" role="status" aria-label="Status of the run">
        <RunStatus run={run} />
        <Badge>Version {run.version}</Badge>
        {run.scripted && <Badge tone="info">Scripted: nothing was paid</Badge>}
        <code className="muted">{run.id}</code>
      </div>
      {mayRun && run.status === 'failed' && (
        <Opener icon={RotateCcw} dialog={(close) => <RetryDialog run={run} onClose={close} />}>
          Retry
        </Opener>
      )}
      {mayEdit && !isOurs && (
        <Opener icon={GitFork} dialog={(close) => <ForkDialog run={run} onClose={close} />}>
          Fork
        </Opener>
      )}
      {mayRun && !hasEnded(run) && (
        <Opener icon={Square} dialog={(close) => <StopDialog run={run} onClose={close} />}>
          Stop
        </Opener>
      )}
    </header>
  );
}

function StopDialog({ run, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const [reason, setReason] = useState('');
  const stop = () => ask(api.POST('/executions/{run_id}/stop', { params: { path: { run_id: run.id } }, body: { reason } }));
  return (
    <FormDialog title="Stop this run?" action="Stop the run" look="danger" submit={stop} onClose={onClose}>
      <p>Its calls are aborted and its approvals withdrawn. What it has finished can still be forked.</p>
      <Input label="Reason" value={reason} onChange={setReason} />
    </FormDialog>
  );
}
