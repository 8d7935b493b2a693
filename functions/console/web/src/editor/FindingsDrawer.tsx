import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Finding } from '../api/types';
import { Findings } from '../ui/Findings';
import { plural } from '../ui/format';
import { Failure } from '../ui/states';
import { Badge } from '../ui/Status';
import type { Verdict } from './useFindings';

interface DrawerProps {
  verdict: Verdict;
  open: boolean;
  onToggle: (open: boolean) => void;
  onPick: (finding: Finding) => void;
}

export function FindingsDrawer({ verdict: { findings, current, error, again }, open, onToggle, onPick }: DrawerProps): ReactNode {
  if (!findings) return <Failure error={error} retry={again} />;
  const errors = findings.filter((finding) => finding.severity === 'error');
  const warnings = findings.filter((finding) => finding.severity === 'warning');
  return (
    <section className="drawer" aria-label="Findings" aria-busy={!current}>
      <button type="button" className="row" aria-expanded={open} onClick={() => onToggle(!open)}>
        <span className="row grow" role="status">
          {errors.length > 0 ? <Badge tone="bad">{plural(errors.length, 'error')}</Badge> : <Badge tone="good">Valid</Badge>}
          {warnings.length > 0 && <Badge tone="warn">{plural(warnings.length, 'warning')}</Badge>}
          {!current && <span className="muted">Checking…</span>}
        </span>
        {findings.length > 0 && (open ? <ChevronDown /> : <ChevronUp />)}
      </button>
      <Failure error={error} retry={again} />
      {open && findings.length > 0 && <Findings findings={[...errors, ...warnings]} onPick={onPick} />}
    </section>
  );
}
