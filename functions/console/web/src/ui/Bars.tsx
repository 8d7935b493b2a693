import type { ReactNode } from 'react';
import { dollars } from './format';

export interface Bar {
  name: string;
  usd: number;
  note?: string;
}

/** What each thing costs, the dearest first. */
export function Bars({ label, bars }: { label: string; bars: Bar[] }): ReactNode {
  const sorted = bars.toSorted((a, b) => b.usd - a.usd);
  const most = sorted[0]?.usd || 1;
  return (
    <ul className="bars" aria-label={label}>
      {sorted.map(({ name, usd, note }, i) => (
        <li key={i}>
          <span className="cut" title={name}>
            {name}
          </span>
          <span className="track">
            <span style={{ width: `${(usd / most) * 100}%` }} />
          </span>
          <strong>{dollars(usd)}</strong>
          <span className="muted small">{note}</span>
        </li>
      ))}
    </ul>
  );
}
