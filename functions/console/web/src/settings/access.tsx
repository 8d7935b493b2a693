import { useState, type ReactNode } from 'react';
import { roles, useMe } from '../api/session';
import type { Role } from '../api/types';
import { Select } from '../form/Labelled';
import { Button, Copyable } from '../ui/Button';
import { Dialog, FormDialog } from '../ui/Dialog';

const abilities: Record<Role, string> = {
  owner: 'everything',
  admin: 'settings, people and all below',
  editor: 'writes, activates and runs workflows',
  runner: 'runs active versions',
  approver: 'answers approvals',
  viewer: 'only looks',
};

/** Nobody can give a role above their own. */
export function RoleSelect({ value, onChange }: { value: Role; onChange: (role: Role) => void }): ReactNode {
  const given = roles.slice(roles.indexOf(useMe().role));
  return <Select label="Role" value={value} onChange={onChange} options={given.map((role) => [role, `${role}: ${abilities[role]}`])} />;
}

interface IssueProps {
  title: string;
  action: string;
  /** What is issued, such as the key. */
  what: string;
  advice: string;
  issue: () => Promise<string>;
  onClose: () => void;
  children: ReactNode;
}

/** A form whose result is shown once, since the server keeps only its hash. */
export function IssueDialog({ title, action, what, advice, issue, onClose, children }: IssueProps): ReactNode {
  const [issued, setIssued] = useState<string>();
  if (!issued)
    return (
      <FormDialog title={title} action={action} submit={issue} onDone={setIssued} onClose={onClose}>
        {children}
      </FormDialog>
    );
  return (
    <Dialog title={title} onClose={onClose}>
      <div className="stack body">
        <p>
          Copy {what} now: it is not shown again. {advice}
        </p>
        <Copyable what={what} text={issued} />
      </div>
      <footer>
        <div className="row end">
          <Button look="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </footer>
    </Dialog>
  );
}
