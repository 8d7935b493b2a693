import { CircleAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { mainFile } from '../api/client';
import type { Finding } from '../api/types';
import { visible } from './format';
import { Badge } from './Status';

export function Findings({ findings, onPick }: { findings: Finding[]; onPick?: (finding: Finding) => void }): ReactNode {
  return (
    <ul className="findings">
      {findings.map((finding, i) => {
        const place = [finding.node, `${finding.file === mainFile ? 'line ' : `${finding.file}:`}${finding.line}`]
          .filter(Boolean)
          .join(' · ');
        return (
          <li key={i} className={finding.severity}>
            {finding.severity === 'error' ? <CircleAlert aria-label="Error" /> : <TriangleAlert aria-label="Warning" />}
            <div>
              <p>{visible(finding.message)}</p>
              <p className="row small muted">
                {onPick ? (
                  <button type="button" className="link" onClick={() => onPick(finding)}>
                    {place}
                  </button>
                ) : (
                  place
                )}
                <code>{finding.rule}</code>
                {finding.blocks_activation && <Badge tone="warn">Blocks activation</Badge>}
              </p>
            </div>
          </li>
        );
      })}
    </ul>
  );
}
