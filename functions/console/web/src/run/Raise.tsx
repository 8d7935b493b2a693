import type { ReactNode } from 'react';
import { withField } from '../api/json';
import type { Api, Wait } from '../api/types';
import { Input } from '../form/Labelled';

export type Raise = Api['Raise'];

const labels: Record<keyof Raise, string> = {
  add_usd: 'Dollars to add',
  add_tokens: 'Tokens to add',
  add_agent_calls: 'Agent calls to add',
  add_seconds: 'Seconds to add',
  add_steps: 'Steps to add',
};

const raisedBy: Record<NonNullable<Wait['limit']>, keyof Raise> = {
  max_cost_usd: 'add_usd',
  monthly_usd: 'add_usd',
  max_tokens: 'add_tokens',
  max_agent_calls: 'add_agent_calls',
  max_duration: 'add_seconds',
  max_node_executions: 'add_steps',
};

/** Asks by how much a limit is raised, or each limit if none is named. */
export function RaiseFields({
  limit,
  value,
  onChange,
}: {
  limit?: Wait['limit'];
  value: Raise;
  onChange: (raise: Raise) => void;
}): ReactNode {
  return (limit ? [raisedBy[limit]] : (Object.keys(labels) as (keyof Raise)[])).map((key) => (
    // A month may have ended, or its budget have been raised, so that wait is worth a new look with nothing added.
    <Input
      key={key}
      label={labels[key]}
      type="number"
      min={0}
      step={key === 'add_usd' ? 'any' : 1}
      required={limit !== undefined && limit !== 'monthly_usd'}
      onChange={(text) => onChange(withField<number>(value, key, text ? Number(text) : undefined))}
    />
  ));
}
