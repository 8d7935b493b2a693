import { useQuery } from '@tanstack/react-query';
import { LockKeyhole, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { secretsQuery } from '../api/queries';
import { useMay } from '../api/session';
import { Input, Labelled } from '../form/Labelled';
import { Confirmed, FormDialog, Opener } from '../ui/Dialog';
import { Time } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { Table } from '../ui/Table';

export function Secrets(): ReactNode {
  const mayAdminister = useMay('administer');
  const remove = (secret: string) => ask(api.DELETE('/secrets/{secret}', { params: { path: { secret } } }));
  return (
    <>
      {mayAdminister && (
        <div>
          <Opener look="primary" icon={Plus} dialog={(close) => <SetSecret onClose={close} />}>
            New secret
          </Opener>
        </div>
      )}
      <Loaded query={useQuery(secretsQuery)}>
        {(secrets) => (
          <Table
            label="Secrets"
            rows={secrets}
            id={(secret) => secret.name}
            empty={
              <Empty icon={LockKeyhole} title="No secrets yet">
                <p>Models need OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.</p>
              </Empty>
            }
            columns={[
              { title: 'Name', cell: (secret) => <code>{secret.name}</code> },
              {
                title: 'Set',
                cell: (secret) => (
                  <>
                    <Time at={secret.set_at} /> by {secret.set_by}
                  </>
                ),
              },
              {
                title: 'Actions',
                kind: 'actions',
                cell: ({ name }) =>
                  mayAdminister && (
                    <>
                      <Opener look="quiet" aria-label={`Replace ${name}`} dialog={(close) => <SetSecret name={name} onClose={close} />}>
                        Replace
                      </Opener>
                      <Confirmed
                        action="Delete"
                        what={name}
                        effect="Steps that need it will fail until it is set again."
                        submit={() => remove(name)}
                      />
                    </>
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </>
  );
}

function SetSecret({ name, onClose }: { name?: string; onClose: () => void }): ReactNode {
  const [secret, setSecret] = useState(name ?? '');
  const [value, setValue] = useState('');
  const set = () => ask(api.PUT('/secrets/{secret}', { params: { path: { secret } }, body: { value } }));
  return (
    <FormDialog title={name ? `Replace ${name}` : 'New secret'} action="Set" submit={set} onClose={onClose}>
      {!name && (
        <Input
          label="Name"
          hint="Settings name it as {{secret.NAME}}."
          required
          placeholder="OPENAI_API_KEY"
          value={secret}
          onChange={setSecret}
        />
      )}
      {/* A password field would drop the line breaks of a private key. */}
      <Labelled label="Value" required>
        {(id) => (
          <textarea
            id={id}
            className="masked"
            rows={1}
            required
            autoComplete="off"
            spellCheck={false}
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
        )}
      </Labelled>
    </FormDialog>
  );
}
