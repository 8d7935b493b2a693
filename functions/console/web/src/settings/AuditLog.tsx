import { ScrollText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { asText } from '../api/json';
import { Input } from '../form/Labelled';
import { Time } from '../ui/layout';
import { Empty } from '../ui/states';
import { PagedTable } from '../ui/Table';
import { useSettled } from '../ui/useSettled';
import { Text } from '../ui/Value';

export function AuditLog(): ReactNode {
  const [typed, setTyped] = useState({ actor: '', action: '', subject: '' });
  const filter = useSettled(typed);
  const detailsOf = (details: object = {}) =>
    Object.entries(details)
      .map(([key, value]) => `${key}: ${asText(value) || JSON.stringify(value)}`)
      .join(', ');
  return (
    <>
      <div className="row">
        <Input label="Who" type="search" value={typed.actor} onChange={(actor) => setTyped({ ...typed, actor })} />
        <Input
          label="Action"
          type="search"
          placeholder="key, or key.revoked"
          value={typed.action}
          onChange={(action) => setTyped({ ...typed, action })}
        />
        <Input label="Subject" type="search" value={typed.subject} onChange={(subject) => setTyped({ ...typed, subject })} />
      </div>
      <PagedTable
        label="Audit log"
        list={['log', filter]}
        read={(after) => ask(api.GET('/audit-log', { params: { query: { after, ...filter } } }))}
        id={(entry) => entry.id}
        empty={<Empty icon={ScrollText} title="No entry matches" />}
        columns={[
          { title: 'When', cell: (entry) => <Time at={entry.at} /> },
          {
            title: 'Who',
            cell: (entry) => (
              <>
                {entry.actor}
                {entry.via && <span className="muted"> via {entry.via}</span>}
              </>
            ),
          },
          { title: 'Action', cell: (entry) => <code>{entry.action}</code> },
          { title: 'Subject', cell: (entry) => <Text text={entry.subject} /> },
          { title: 'Details', cell: (entry) => <Text className="muted small" text={detailsOf(entry.details)} /> },
        ]}
      />
    </>
  );
}
