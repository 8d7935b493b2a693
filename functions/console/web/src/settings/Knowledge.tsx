import { useMutation, useQuery } from '@tanstack/react-query';
import { BookOpen, FileText, Plus, Search } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import { useChange } from '../api/useChange';
import { Input, Labelled } from '../form/Labelled';
import { Button } from '../ui/Button';
import { Confirmed, FormDialog, Opener } from '../ui/Dialog';
import { count, size } from '../ui/format';
import { Section, Time } from '../ui/layout';
import { Empty, Failure, Loaded } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable, Table } from '../ui/Table';
import { Text } from '../ui/Value';

export function Knowledge(): ReactNode {
  const mayEdit = useMay('edit');
  const [open, setOpen] = useState<string>();
  const query = useQuery({ queryKey: ['datasets'], queryFn: async () => (await ask(api.GET('/datasets'))).items ?? [] });
  const remove = (dataset: string) => ask(api.DELETE('/datasets/{dataset}', { params: { path: { dataset } } }));
  return (
    <>
      {mayEdit && (
        <div>
          <Opener look="primary" icon={Plus} dialog={(close) => <NewDataset onMade={setOpen} onClose={close} />}>
            New dataset
          </Opener>
        </div>
      )}
      <Loaded query={query}>
        {(datasets) => (
          <>
            <Table
              label="Datasets"
              rows={datasets}
              id={(one) => one.name}
              empty={<Empty icon={BookOpen} title="No datasets yet" />}
              columns={[
                {
                  title: 'Name',
                  cell: ({ name }) => (
                    <button type="button" className="link" aria-expanded={open === name} onClick={() => setOpen(name)}>
                      {name}
                    </button>
                  ),
                },
                { title: 'Description', cell: (one) => one.description },
                { title: 'Documents', kind: 'number', cell: (one) => count(one.documents) },
                { title: 'Size', kind: 'number', cell: (one) => size(one.bytes) },
                {
                  title: 'Actions',
                  kind: 'actions',
                  cell: ({ name }) =>
                    mayEdit && (
                      <Confirmed
                        action="Delete"
                        what={name}
                        effect="Its documents go with it, and agents that search it will fail."
                        submit={() => remove(name)}
                      />
                    ),
                },
              ]}
            />
            {datasets
              .filter(({ name }) => name === open)
              .map(({ name }) => (
                <Dataset key={name} dataset={name} />
              ))}
          </>
        )}
      </Loaded>
    </>
  );
}

function NewDataset({ onMade, onClose }: { onMade: (name: string) => void; onClose: () => void }): ReactNode {
  const [dataset, setDataset] = useState('');
  const [description, setDescription] = useState('');
  const create = async () =>
    onMade((await ask(api.PUT('/datasets/{dataset}', { params: { path: { dataset } }, body: { description } }))).name);
  return (
    <FormDialog title="New dataset" action="Create" submit={create} onClose={onClose}>
      <Input label="Name" required value={dataset} onChange={setDataset} />
      <Input label="Description" hint="A model reads it, to decide when to search." value={description} onChange={setDescription} />
    </FormDialog>
  );
}

function Dataset({ dataset }: { dataset: string }): ReactNode {
  const mayEdit = useMay('edit');
  const path = { dataset };
  const [words, setWords] = useState('');
  const searching = useMutation({
    mutationFn: async () => (await ask(api.POST('/datasets/{dataset}/search', { params: { path }, body: { query: words } }))).items ?? [],
  });
  const adding = useChange(async (files: File[]) => {
    for (const file of files)
      await ask(api.POST('/datasets/{dataset}/documents', { params: { path }, body: { name: file.name, text: await textOf(file) } }));
  });
  const remove = (name: string) => ask(api.DELETE('/datasets/{dataset}/documents', { params: { path, query: { name } } }));
  return (
    <Section title={`Documents of ${dataset}`}>
      {mayEdit && (
        <Labelled label="Add text files" hint="One replaces the document of its name.">
          {(id) => (
            <input
              id={id}
              type="file"
              multiple
              disabled={adding.isPending}
              onChange={(event) => {
                adding.mutate([...(event.target.files ?? [])]);
                event.target.value = '';
              }}
            />
          )}
        </Labelled>
      )}
      <Failure error={adding.error} />
      <PagedTable
        label="Documents"
        list={['documents', dataset]}
        read={(after) => ask(api.GET('/datasets/{dataset}/documents', { params: { path, query: { after } } }))}
        id={(one) => one.name}
        empty={<Empty icon={FileText} title="No documents yet" />}
        columns={[
          {
            title: 'Name',
            cell: (one) => (
              <>
                {one.name} {one.redacted && <Badge tone="warn">Secrets redacted</Badge>}
              </>
            ),
          },
          {
            title: 'Added',
            cell: (one) => (
              <>
                <Time at={one.added_at} /> by {one.added_by}
              </>
            ),
          },
          { title: 'Size', kind: 'number', cell: (one) => size(one.bytes) },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ name }) =>
              mayEdit && <Confirmed action="Delete" what={name} effect="Agents will no longer find it." submit={() => remove(name)} />,
          },
        ]}
      />
      <form
        className="row bottom"
        onSubmit={(event) => {
          event.preventDefault();
          searching.mutate();
        }}
      >
        <Input label="Search as an agent would" required value={words} onChange={setWords} />
        <Button type="submit" icon={Search} busy={searching.isPending}>
          Search
        </Button>
      </form>
      <Failure error={searching.error} />
      {searching.data?.length === 0 && (
        <p className="muted" role="status">
          Nothing was found.
        </p>
      )}
      {searching.data?.map((found, i) => (
        <div key={i} className="item">
          <small className="muted block">
            {found.source}, line {found.line}
          </small>
          <Text text={found.text} />
        </div>
      ))}
    </Section>
  );
}

async function textOf(file: File): Promise<string> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error(`${file.name} is not text in UTF-8; the files before it were added`);
  }
}
