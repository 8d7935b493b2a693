import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { api, ask } from '../api/client';
import { headQuery } from '../api/queries';
import { useMay } from '../api/session';
import type { Run, Step } from '../api/types';
import { DataField } from '../form/Field';
import { Check, Select } from '../form/Labelled';
import { FormDialog } from '../ui/Dialog';
import { RaiseFields, type Raise } from './Raise';

interface RedoProps {
  run: Run;
  /** The step that is done again, with all that follows it. */
  from?: Step;
  onClose: () => void;
}

export function RetryDialog({ run, from, onClose }: RedoProps): ReactNode {
  const [raise, setRaise] = useState<Raise>({});
  const mayEdit = useMay('edit');
  const retry = () =>
    ask(
      api.POST('/executions/{run_id}/retry', {
        params: { path: { run_id: run.id } },
        body: { ...raise, from: from?.node, visit: from?.visit },
      }),
    );
  return (
    <FormDialog title={from ? `Retry from ${from.node}` : 'Retry this run'} action="Retry" submit={retry} onClose={onClose}>
      <p>
        {from
          ? `${from.node} and all that follows it are done again, writes and approvals included.`
          : 'It goes on from where it failed. Finished steps are kept.'}
      </p>
      {mayEdit && (
        <details open={run.error?.code === 'budget_exceeded' || undefined}>
          <summary>Raise its limits</summary>
          <div className="stack">
            <RaiseFields value={raise} onChange={setRaise} />
          </div>
        </details>
      )}
    </FormDialog>
  );
}

export function ForkDialog({ run, from, onClose }: RedoProps): ReactNode {
  const [, navigate] = useLocation();
  const mayAdminister = useMay('administer');
  const head = useQuery(headQuery(run.workflow)).data;
  const [version, setVersion] = useState(run.version);
  const [step, setStep] = useState(false);
  const [edits, setEdits] = useState(false);
  const [output, setOutput] = useState(from?.output);
  const body = { from: from?.node, visit: from?.visit, version, step, output: edits ? output : undefined };
  const fork = () => ask(api.POST('/executions/{run_id}/fork', { params: { path: { run_id: run.id } }, body }));
  const roles = { "this run's": run.version, active: head?.active_version, latest: head?.latest_version };
  const versions = [...Map.groupBy(Object.entries(roles), ([, number]) => number)].flatMap(([number, named]): [number, string][] =>
    number ? [[number, `Version ${number} (${named.map(([role]) => role).join(', ')})`]] : [],
  );
  const inEditor = new URLSearchParams({ fork: run.id, ...(from && { from: from.node, visit: String(from.visit) }) });
  return (
    <FormDialog
      title={from ? `Fork from ${from.node}` : 'Fork this run'}
      action="Fork"
      submit={fork}
      onClose={onClose}
      onDone={(made) => navigate(`/runs/${made.id}`)}
    >
      <p>
        A new run reuses the steps {from ? `before ${from.node}` : 'that this one has finished'}, as far as their nodes are unchanged, and
        pays only for the rest. You can <Link href={`/workflows/${run.workflow}?${inEditor.toString()}`}>change the workflow first</Link>.
      </p>
      <Select label="Version" value={version} options={versions} onChange={setVersion} />
      <Check label="Pause before each node" checked={step} onChange={setStep} />
      {from && mayAdminister && <Check label={`Give ${from.node} an output, and do not run it`} checked={edits} onChange={setEdits} />}
      {edits && <DataField label="Output" schema={undefined} required value={output} onChange={setOutput} />}
    </FormDialog>
  );
}
