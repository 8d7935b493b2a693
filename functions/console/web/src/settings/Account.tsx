import { useState, type ReactNode } from 'react';
import { api, ask, remember } from '../api/client';
import { useMe } from '../api/session';
import { useChange } from '../api/useChange';
import { Input, Select } from '../form/Labelled';
import { chooseTheme, chosenTheme } from '../shell/theme';
import { Button } from '../ui/Button';
import { Facts } from '../ui/layout';
import { Failure, Notice } from '../ui/states';

export function Account(): ReactNode {
  const me = useMe();
  const [theme, setTheme] = useState(chosenTheme);
  const [passwords, setPasswords] = useState({ current_password: '', new_password: '' });
  const changing = useChange(
    () => ask(api.PUT('/me/password', { body: passwords })),
    (session) => {
      remember(session);
      setPasswords({ current_password: '', new_password: '' });
    },
  );
  return (
    <>
      <div className="card stack padded slim">
        <Facts facts={{ Name: me.name, Workspace: me.workspace, Role: me.role, Groups: me.groups?.join(', ') }} />
        <Select
          label="Theme"
          value={theme}
          options={[
            ['', 'As the system'],
            ['light', 'Light'],
            ['dark', 'Dark'],
          ]}
          onChange={(next) => {
            chooseTheme(next);
            setTheme(next);
          }}
        />
      </div>
      <form
        className="card stack padded slim"
        onSubmit={(event) => {
          event.preventDefault();
          changing.mutate();
        }}
      >
        <Input
          label="Current password"
          type="password"
          autoComplete="current-password"
          required
          value={passwords.current_password}
          onChange={(text) => setPasswords({ ...passwords, current_password: text })}
        />
        <Input
          label="New password"
          type="password"
          autoComplete="new-password"
          required
          value={passwords.new_password}
          onChange={(text) => setPasswords({ ...passwords, new_password: text })}
        />
        <Failure error={changing.error} />
        {changing.isSuccess && <Notice tone="good">Your password is changed, and your other sessions have ended.</Notice>}
        <div>
          <Button type="submit" busy={changing.isPending}>
            Change the password
          </Button>
        </div>
      </form>
    </>
  );
}
