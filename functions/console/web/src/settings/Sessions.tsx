import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import type { Api } from '../api/types';
import { Confirmed, Dialog, Opener } from '../ui/Dialog';
import { count, visible } from '../ui/format';
import { Time } from '../ui/layout';
import { Empty } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable } from '../ui/Table';
import { Text } from '../ui/Value';

export function Sessions(): ReactNode {
  const mayEdit = useMay('edit');
  const remove = (id: string) => ask(api.DELETE('/agent-sessions/{session_id}', { params: { path: { session_id: id } } }));
  return (
    <PagedTable
      label="Sessions"
      list={['sessions']}
      read={(after) => ask(api.GET('/agent-sessions', { params: { query: { after } } }))}
      id={(session) => session.id}
      empty={
        <Empty icon={MessagesSquare} title="No sessions yet">
          <p>An agent with a session setting keeps one for each key, such as a customer's id.</p>
        </Empty>
      }
      columns={[
        {
          title: 'Name',
          cell: (session) => (
            <>
              {session.name} {session.scripted && <Badge>Scripted</Badge>}
            </>
          ),
        },
        { title: 'Key', cell: (session) => <code>{visible(session.key)}</code> },
        { title: 'Turns', kind: 'number', cell: (session) => count(session.turns) },
        { title: 'Last used', cell: (session) => <Time at={session.updated_at} /> },
        { title: 'Expires', cell: (session) => <Time at={session.expires_at} /> },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (session) => (
            <>
              <Opener look="quiet" aria-label={`Read ${session.key}`} dialog={(close) => <Turns session={session} onClose={close} />}>
                Read
              </Opener>
              {mayEdit && (
                <Confirmed
                  action="Delete"
                  what={session.key}
                  effect="The agent forgets this conversation."
                  submit={() => remove(session.id)}
                />
              )}
            </>
          ),
        },
      ]}
    />
  );
}

function Turns({ session: { id, name, key }, onClose }: { session: Api['AgentSession']; onClose: () => void }): ReactNode {
  return (
    <Dialog title={`${name}: ${visible(key)}`} wide onClose={onClose}>
      <div className="stack body">
        <PagedTable<Api['SessionTurn']>
          label="Turns"
          list={['turns', id]}
          id={(turn) => `${turn.thread} ${turn.seq}`}
          read={(after) => ask(api.GET('/agent-sessions/{session_id}/turns', { params: { path: { session_id: id }, query: { after } } }))}
          columns={[
            {
              title: 'When',
              cell: (turn) => (
                <Link href={`/runs/${turn.run}`}>
                  <Time at={turn.at} />
                </Link>
              ),
            },
            { title: 'Message', cell: (turn) => <Text text={turn.message} /> },
            {
              title: 'Answer',
              cell: (turn) => (
                <>
                  <Text text={turn.answer} />
                  {turn.calls?.map((call, i) => (
                    <code key={i} className="block muted">
                      → {call.tool}
                    </code>
                  ))}
                </>
              ),
            },
          ]}
        />
      </div>
    </Dialog>
  );
}
