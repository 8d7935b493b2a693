import { MailOpen, UserPlus, Users } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import type { Api, Role } from '../api/types';
import { Input } from '../form/Labelled';
import { Confirmed, FormDialog, Opener } from '../ui/Dialog';
import { Section, Time } from '../ui/layout';
import { Empty } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable } from '../ui/Table';
import { IssueDialog, RoleSelect } from './access';

const linkAdvice = 'Send it to them yourself. It works once.';

export function Members(): ReactNode {
  const mayAdminister = useMay('administer');
  const withdraw = (id: string) => ask(api.DELETE('/invitations/{invitation_id}', { params: { path: { invitation_id: id } } }));
  return (
    <>
      {mayAdminister && (
        <div>
          <Opener look="primary" icon={UserPlus} dialog={(close) => <Invite onClose={close} />}>
            Invite
          </Opener>
        </div>
      )}
      <PagedTable
        label="Members"
        list={['members']}
        read={(after) => ask(api.GET('/members', { params: { query: { after } } }))}
        id={(member) => member.email}
        empty={<Empty icon={Users} title="No members yet" />}
        columns={[
          {
            title: 'Email address',
            cell: (member) => (
              <>
                {member.email} {member.signs_in_by === 'oidc' && <Badge>Single sign-on</Badge>}
              </>
            ),
          },
          { title: 'Role', cell: (member) => member.role },
          { title: 'Groups', cell: (member) => member.groups?.join(', ') },
          { title: 'Last signed in', cell: (member) => <Time at={member.signed_in_at} /> },
          { title: 'Actions', kind: 'actions', cell: (member) => mayAdminister && <MemberActions member={member} /> },
        ]}
      />
      {mayAdminister && (
        <Section title="Open invitations">
          <PagedTable
            label="Invitations"
            list={['invitations']}
            read={(after) => ask(api.GET('/invitations', { params: { query: { after } } }))}
            id={(one) => one.id}
            empty={<Empty icon={MailOpen} title="None are open" />}
            columns={[
              {
                title: 'For',
                cell: (one) => (
                  <>
                    {one.email ?? 'Whoever has the link'} {one.reset && <Badge>New password</Badge>}
                  </>
                ),
              },
              { title: 'Role', cell: (one) => one.role },
              { title: 'From', cell: (one) => one.created_by },
              { title: 'Expires', cell: (one) => <Time at={one.expires_at} /> },
              {
                title: 'Actions',
                kind: 'actions',
                cell: (one) => (
                  <Confirmed
                    action="Withdraw"
                    what={`the invitation of ${one.email ?? one.role}`}
                    effect="Its link stops working."
                    submit={() => withdraw(one.id)}
                  />
                ),
              },
            ]}
          />
        </Section>
      )}
    </>
  );
}

function MemberActions({ member }: { member: Api['Member'] }): ReactNode {
  const { email } = member;
  const params = { path: { email } };
  const reset = async () => (await ask(api.POST('/members/{email}/reset', { params }))).url;
  return (
    <>
      {member.signs_in_by === 'password' && (
        <>
          <Opener look="quiet" aria-label={`Change ${email}`} dialog={(close) => <Change member={member} onClose={close} />}>
            Change
          </Opener>
          <Opener
            look="quiet"
            aria-label={`Reset the password of ${email}`}
            dialog={(close) => (
              <IssueDialog
                title={`Reset the password of ${email}`}
                action="Create a link"
                what="the link"
                advice={linkAdvice}
                issue={reset}
                onClose={close}
              >
                <p>They choose a new one with a link.</p>
              </IssueDialog>
            )}
          >
            Reset password
          </Opener>
        </>
      )}
      <Confirmed
        action="Remove"
        what={email}
        effect="They are signed out at once."
        submit={() => ask(api.DELETE('/members/{email}', { params }))}
      />
    </>
  );
}

/** The fields for what a member may do, and what they say. */
function useStanding(initialRole: Role, initialGroups: string[]): [ReactNode, { role: Role; groups: string[] }] {
  const [role, setRole] = useState(initialRole);
  const [groups, setGroups] = useState(initialGroups.join(', '));
  const fields = (
    <>
      <RoleSelect value={role} onChange={setRole} />
      <Input
        label="Groups"
        hint="With commas between them. An approval can name a group as its approvers."
        value={groups}
        onChange={setGroups}
      />
    </>
  );
  return [
    fields,
    {
      role,
      groups: groups
        .split(',')
        .map((group) => group.trim())
        .filter(Boolean),
    },
  ];
}

function Invite({ onClose }: { onClose: () => void }): ReactNode {
  const [email, setEmail] = useState('');
  const [fields, standing] = useStanding('editor', []);
  const issue = async () => (await ask(api.POST('/invitations', { body: { email, ...standing } }))).url;
  return (
    <IssueDialog title="Invite someone" action="Create a link" what="the link" advice={linkAdvice} issue={issue} onClose={onClose}>
      <Input label="Email address" type="email" required value={email} onChange={setEmail} />
      {fields}
    </IssueDialog>
  );
}

function Change({ member: { email, role, groups }, onClose }: { member: Api['Member']; onClose: () => void }): ReactNode {
  const [fields, body] = useStanding(role, groups ?? []);
  return (
    <FormDialog
      title={email}
      action="Save"
      submit={() => ask(api.PATCH('/members/{email}', { params: { path: { email } }, body }))}
      onClose={onClose}
    >
      {fields}
    </FormDialog>
  );
}
