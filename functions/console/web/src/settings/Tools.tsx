import { useMutation, useQuery } from '@tanstack/react-query';
import { PlugZap, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { api, ask } from '../api/client';
import { catalogueQuery } from '../api/queries';
import { useMay } from '../api/session';
import { Button } from '../ui/Button';
import { duration, plural } from '../ui/format';
import { Empty, Failure, Loaded, Notice } from '../ui/states';
import { Table } from '../ui/Table';
import { Text } from '../ui/Value';
import { WorkspaceForm } from './WorkspaceForm';

export function Tools(): ReactNode {
  const mayAdminister = useMay('administer');
  return (
    <>
      <Loaded query={useQuery(catalogueQuery)}>
        {({ servers }) =>
          servers?.length ? (
            servers.map(({ name }) => <Server key={name} name={name} />)
          ) : (
            <div className="card">
              <Empty icon={Wrench} title="No tool servers yet">
                <p>{mayAdminister ? 'Add one below.' : 'An admin can add one.'}</p>
              </Empty>
            </div>
          )
        }
      </Loaded>
      {mayAdminister && <WorkspaceForm keys={['mcp_servers', 'http_apis', 'lambdas', 'commands']} />}
    </>
  );
}

function Server({ name }: { name: string }): ReactNode {
  const testing = useMutation({ mutationFn: async () => (await ask(api.POST('/tools/test', { body: { servers: [name] } }))).items?.[0] });
  const report = testing.data;
  return (
    <section className="card stack padded" aria-label={`Server ${name}`}>
      <div className="row">
        <h2 className="grow">{name}</h2>
        <Button icon={PlugZap} busy={testing.isPending} onClick={() => testing.mutate()}>
          Test the connection
        </Button>
      </div>
      <Failure error={testing.error} />
      {report?.error && (
        <Notice tone="bad">
          <Text text={report.error.message} />
        </Notice>
      )}
      {report?.ok && (
        <Notice tone="good">
          It answered in {duration(report.milliseconds)}, with {plural(report.tools?.length ?? 0, 'tool')}.
        </Notice>
      )}
      {report?.missing && <Notice tone="warn">It does not offer {report.missing.join(', ')}, which the workspace file names.</Notice>}
      <Table
        label={`Tools of ${name}`}
        rows={report?.tools ?? []}
        id={(tool) => tool.name}
        columns={[
          { title: 'Tool', cell: (tool) => <code>{tool.name}</code> },
          { title: 'Needs', cell: (tool) => <code>{tool.permission}</code> },
          { title: 'Description', cell: (tool) => <Text text={tool.description ?? ''} /> },
        ]}
      />
    </section>
  );
}
