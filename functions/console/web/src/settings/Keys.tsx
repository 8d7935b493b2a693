import { KeyRound, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import type { Role } from '../api/types';
import { Input, Select } from '../form/Labelled';
import { Confirmed, Opener } from '../ui/Dialog';
import { Time } from '../ui/layout';
import { Empty } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable } from '../ui/Table';
import { IssueDialog, RoleSelect } from './access';

export function Keys(): ReactNode {
  const revoke = (id: string) => ask(api.DELETE('/keys/{key_id}', { params: { path: { key_id: id } } }));
  return (
    <>
      <div>
        <Opener look="primary" icon={Plus} dialog={(close) => <NewKey onClose={close} />}>
          New key
        </Opener>
      </div>
      <PagedTable
        label="API keys"
        list={['keys']}
        read={(after) => ask(api.GET('/keys', { params: { query: { after } } }))}
        id={(key) => key.id}
        empty={<Empty icon={KeyRound} title="No keys yet" />}
        columns={[
          { title: 'Name', cell: (key) => key.name },
          { title: 'Role', cell: (key) => key.role },
          { title: 'Status', cell: (key) => <Badge tone={key.status === 'active' ? 'good' : 'plain'}>{key.status}</Badge> },
          {
            title: 'Created',
            cell: (key) => (
              <>
                <Time at={key.created_at} /> by {key.created_by}
              </>
            ),
          },
          { title: 'Expires', cell: (key) => (key.expires_at ? <Time at={key.expires_at} /> : 'Never') },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (key) =>
              key.status === 'active' && (
                <Confirmed
                  action="Revoke"
                  what={key.name}
                  effect="Whatever uses it is refused from now on."
                  submit={() => revoke(key.id)}
                />
              ),
          },
        ]}
      />
    </>
  );
}

function NewKey({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState('');
  const [role, setRole] = useState<Role>('runner');
  const [days, setDays] = useState(90);
  const issue = async () => {
    const expires_at = days ? new Date(Date.now() + days * 86_400_000).toISOString() : undefined;
    return (await ask(api.POST('/keys', { body: { name, role, expires_at } }))).key;
  };
  return (
    <IssueDialog
      title="New key"
      action="Create"
      what="the key"
      advice="The command line reads it from AGENTFORGE_API_KEY."
      issue={issue}
      onClose={onClose}
    >
      <Input label="Name" hint="Runs and the audit log show it." required value={name} onChange={setName} />
      <RoleSelect value={role} onChange={setRole} />
      <Select label="Expires" value={days} onChange={setDays} options={[7, 30, 90, 365, 0].map((n) => [n, n ? `In ${n} days` : 'Never'])} />
    </IssueDialog>
  );
}
