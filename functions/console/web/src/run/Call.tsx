import { useState, type ReactNode } from 'react';
import { asFields, asList, asText } from '../api/json';
import type { Api } from '../api/types';
import { took, words } from '../ui/format';
import { Badge, type Tone } from '../ui/Status';
import { Text, Value } from '../ui/Value';
import { ErrorNotice, costOf, tokensOf } from './facts';

const states: Record<Api['CallView']['state'], [Tone, string] | undefined> = {
  done: undefined,
  intended: ['info', 'In flight'],
  failed: ['bad', 'Failed'],
  unknown: ['warn', 'Outcome unknown'],
  lost: ['warn', 'Lost in a crash'],
  cut: ['warn', 'Cut short'],
};

/** One attempt at a call: a model's turn, or a tool's arguments and result. */
export function Call({ call, open: startsOpen }: { call: Api['CallView']; open: boolean }): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  const [state, tokens] = [states[call.state], tokensOf(call.usage)];
  const notes = [
    call.attempt > 1 && `attempt ${call.attempt}`,
    took(call.started_at, call.ended_at),
    tokens,
    tokens && costOf(call.usage),
    call.cached && 'from an identical read',
  ];
  return (
    <details className="item" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {words(call.kind)} <code>{call.target}</code> {state && <Badge tone={state[0]}>{state[1]}</Badge>}
        <small className="muted block">{notes.filter(Boolean).join(' · ')}</small>
      </summary>
      {open && (
        <div className="stack tight">
          <ErrorNotice error={call.error} />
          {call.withheld && <p className="muted">Its values are withheld, since an output guardrail has not let them through.</p>}
          {call.arguments !== undefined && <Value title="Arguments" value={call.arguments} />}
          {call.result !== undefined &&
            (call.kind === 'model' ? (
              <Turn turn={call.result} />
            ) : (
              <Value title="Result" value={call.kind === 'tool' ? contentOf(call.result) : call.result} />
            ))}
        </div>
      )}
    </details>
  );
}

/** A tool's result, without its envelope if that says nothing more. */
function contentOf(result: unknown): unknown {
  const { structured, text, is_error } = asFields(result);
  return is_error ? result : (structured ?? text ?? result);
}

function Turn({ turn }: { turn: unknown }): ReactNode {
  const { reasoning, text, tool_calls } = asFields(turn);
  return (
    <>
      {asText(reasoning) && <Text className="muted" text={asText(reasoning)} />}
      {asText(text) && <Text text={asText(text)} />}
      {asList(tool_calls)
        .map(asFields)
        .map((wish, i) => (
          <Text key={i} className="mono" text={`→ ${asText(wish.name)} ${asText(wish.arguments)}`} />
        ))}
    </>
  );
}
