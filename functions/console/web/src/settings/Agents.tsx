import { useQuery } from '@tanstack/react-query';
import { Bot, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask, bundle } from '../api/client';
import { useMay } from '../api/session';
import type { Api, Source } from '../api/types';
import { useChange } from '../api/useChange';
import { nameOf } from '../editor/useWork';
import { Select } from '../form/Labelled';
import { Button } from '../ui/Button';
import { Dialog, FormDialog, Opener } from '../ui/Dialog';
import { SourceEditor, type Place } from '../ui/SourceEditor';
import { Empty, Failure, Loaded } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable } from '../ui/Table';

const blank: Source = {
  text: 'name: my-agent\ndescription: What it is for\nmodel: openai/gpt-4o-mini\nsystem_prompt: |\n  You are ...\n',
  files: {},
};

export function Agents(): ReactNode {
  const mayEdit = useMay('edit');
  const archiving = useChange(({ name, archived }: Api['Agent']) =>
    ask(api.POST(archived ? '/agents/{name}/restore' : '/agents/{name}/archive', { params: { path: { name } } })),
  );
  return (
    <>
      {mayEdit && (
        <div>
          <Opener look="primary" icon={Plus} dialog={(close) => <AgentEditor title="New agent" initial={blank} onClose={close} />}>
            New agent
          </Opener>
        </div>
      )}
      <Failure error={archiving.error} />
      <PagedTable
        label="Agents"
        list={['agents']}
        read={(after) => ask(api.GET('/agents', { params: { query: { after } } }))}
        id={(agent) => agent.name}
        empty={
          <Empty icon={Bot} title="No agents yet">
            <p>An agent has a model, a prompt and tools. Each node that binds to it adds only its job.</p>
          </Empty>
        }
        columns={[
          {
            title: 'Name',
            cell: (agent) => (
              <>
                {agent.name} {agent.archived && <Badge>Archived</Badge>}
              </>
            ),
          },
          { title: 'Description', cell: (agent) => agent.description },
          { title: 'Version', cell: (agent) => agent.latest_version },
          {
            title: 'Actions',
            kind: 'actions',
            cell: (agent) => (
              <>
                <Opener look="quiet" aria-label={`Open ${agent.name}`} dialog={(close) => <SavedAgent agent={agent} onClose={close} />}>
                  Open
                </Opener>
                {mayEdit && (
                  <Button look="quiet" onClick={() => archiving.mutate(agent)}>
                    {agent.archived ? 'Restore' : 'Archive'}
                  </Button>
                )}
              </>
            ),
          },
        ]}
      />
    </>
  );
}

function SavedAgent({ agent: { name, latest_version }, onClose }: { agent: Api['Agent']; onClose: () => void }): ReactNode {
  const [n, setN] = useState(latest_version);
  const query = useQuery({
    queryKey: ['agent', name, n],
    queryFn: () => ask(api.GET('/agents/{name}/versions/{n}', { params: { path: { name, n } } })),
  });
  if (!query.data)
    return (
      <Dialog title={name} wide onClose={onClose}>
        <Loaded query={query}>{() => null}</Loaded>
      </Dialog>
    );
  return (
    <AgentEditor key={n} title={name} initial={{ text: query.data.definition ?? '', files: query.data.files ?? {} }} onClose={onClose}>
      <Select
        label="Start from"
        value={n}
        onChange={setN}
        options={Array.from({ length: latest_version }, (_, i) => [latest_version - i, `Version ${latest_version - i}`])}
      />
    </AgentEditor>
  );
}

function AgentEditor({
  title,
  initial,
  onClose,
  children,
}: {
  title: string;
  initial: Source;
  onClose: () => void;
  children?: ReactNode;
}): ReactNode {
  const mayEdit = useMay('edit');
  const [source, setSource] = useState(initial);
  const [place, setPlace] = useState<Place>();
  const save = () =>
    ask(api.POST('/agents/{name}/versions', { params: { path: { name: nameOf(source) || 'unnamed' } }, ...bundle(source) }));
  const content = (
    <>
      {children}
      <SourceEditor source={source} onChange={mayEdit ? setSource : undefined} place={place} onPlace={setPlace} />
    </>
  );
  if (!mayEdit)
    return (
      <Dialog title={title} wide onClose={onClose}>
        <div className="stack body">{content}</div>
      </Dialog>
    );
  return (
    <FormDialog title={title} wide action="Save a new version" submit={save} onClose={onClose}>
      {content}
      <p className="muted small">A workflow keeps the version that it was saved with, until it is saved again.</p>
    </FormDialog>
  );
}
