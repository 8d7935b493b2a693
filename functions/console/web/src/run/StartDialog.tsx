import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, ask } from '../api/client';
import { asFields } from '../api/json';
import { drawingQuery } from '../api/queries';
import { useMay } from '../api/session';
import type { Api, Source } from '../api/types';
import { DataField } from '../form/Field';
import { Check, Input } from '../form/Labelled';
import { asSchema, initialOf } from '../form/schema';
import { Dialog, FormDialog } from '../ui/Dialog';
import { words } from '../ui/format';
import { Loaded } from '../ui/states';

/** What a template comes with for its first run. */
export type Example = Pick<Api['StartRun'], 'input' | 'context' | 'scope' | 'script'>;

interface Version {
  workflow: string;
  version: number;
}

interface StartProps {
  /** A version, or a text and what makes a version of it. */
  of: Version | (Source & { save: () => Promise<Version> });
  example?: Example;
  onClose: () => void;
}

export function StartDialog(props: StartProps): ReactNode {
  // Saving turns the text into a version, which must not empty the form.
  const [opened] = useState(props.of);
  const query = useQuery(drawingQuery(opened));
  if (query.data) return <StartForm {...props} drawing={query.data} />;
  return (
    <Dialog title="Start a run" onClose={props.onClose}>
      <div className="body">
        <Loaded query={query}>{() => null}</Loaded>
      </div>
    </Dialog>
  );
}

function StartForm({ of, example, onClose, drawing }: StartProps & { drawing: Api['Drawing'] }): ReactNode {
  const [, navigate] = useLocation();
  const mayEdit = useMay('edit');
  const [input, setInput] = useState(() => example?.input ?? initialOf(asSchema(drawing.input_schema)));
  const [scope, setScope] = useState(example?.scope ?? {});
  const [context, setContext] = useState<unknown>(example?.context);
  const [script, setScript] = useState(example?.script);
  const [scripted, setScripted] = useState(false);
  const [step, setStep] = useState(false);
  // If the answer is lost, sending again finds the run rather than paying for a second.
  const [headers] = useState({ 'Idempotency-Key': crypto.randomUUID() });
  const start = async () => {
    const { workflow, version } = 'text' in of ? await of.save() : of;
    const body = {
      version,
      input,
      scope,
      step,
      context: context === undefined ? undefined : asFields(context),
      script: scripted ? (script ?? {}) : undefined,
    };
    return ask(api.POST('/workflows/{name}/executions', { params: { path: { name: workflow }, header: headers }, body }));
  };
  return (
    <FormDialog
      title="Start a run"
      action={'text' in of ? 'Save and run' : 'Run'}
      submit={start}
      onClose={onClose}
      onDone={(run) => navigate(`/runs/${run.id}`)}
    >
      <DataField
        label="Input"
        schema={drawing.input_schema}
        required={drawing.input_schema !== undefined}
        value={input}
        onChange={setInput}
      />
      {drawing.scope?.map((label) => (
        <Input
          key={label}
          label={`Scope: ${words(label)}`}
          required
          value={scope[label] ?? ''}
          onChange={(text) => setScope({ ...scope, [label]: text })}
        />
      ))}
      <details open={context !== undefined || undefined}>
        <summary>Context</summary>
        <DataField
          label="Context"
          schema={{ type: 'object', description: 'Values that expressions read as context.NAME.' }}
          value={context}
          onChange={setContext}
        />
      </details>
      {mayEdit && <Check label="Pause before each node" checked={step} onChange={setStep} />}
      {mayEdit && <Check label="Use scripted replies in place of models and tools" checked={scripted} onChange={setScripted} />}
      {scripted && (
        <DataField
          label="Script"
          schema={{ description: 'Such as {"models": {"NODE": [{"text": "Hello"}]}}. Nothing is paid.' }}
          value={script}
          onChange={setScript}
        />
      )}
    </FormDialog>
  );
}
