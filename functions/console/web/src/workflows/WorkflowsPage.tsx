import { Blocks, Play, Plus, Sparkles, Workflow } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { api, ask } from '../api/client';
import { useMay, useMe } from '../api/session';
import type { Api } from '../api/types';
import { Drafts, pathOf } from '../editor/drafts';
import { nameOf } from '../editor/useWork';
import { StartDialog } from '../run/StartDialog';
import { Button } from '../ui/Button';
import { Confirmed, Opener } from '../ui/Dialog';
import { Page, Section } from '../ui/layout';
import { Empty } from '../ui/states';
import { Badge } from '../ui/Status';
import { PagedTable, Table, type Column } from '../ui/Table';

export function WorkflowsPage(): ReactNode {
  const [, navigate] = useLocation();
  const [mayEdit, mayRun, drafts] = [useMay('edit'), useMay('run'), new Drafts(useMe())];
  const [neverSaved, setNeverSaved] = useState(() => drafts.neverSaved());
  const columns: Column<Api['Head']>[] = [
    {
      title: 'Name',
      cell: ({ name }) => (
        <>
          <Link href={pathOf({ kind: 'workflows', name })}>{name}</Link>{' '}
          {drafts.get({ kind: 'workflows', name }).source && <Badge tone="warn">Unsaved changes</Badge>}
        </>
      ),
    },
    {
      title: 'Active',
      cell: ({ active_version }) =>
        active_version ? <Badge tone="good">Version {active_version}</Badge> : <span className="muted">None</span>,
    },
    { title: 'Latest', cell: ({ latest_version }) => `Version ${latest_version}` },
    {
      title: 'Actions',
      kind: 'actions',
      cell: ({ name, active_version: version }) => (
        <>
          {mayRun && version && (
            <Opener
              look="quiet"
              icon={Play}
              aria-label={`Run ${name}`}
              dialog={(close) => <StartDialog of={{ workflow: name, version }} onClose={close} />}
            >
              Run
            </Opener>
          )}
          <Link className="button quiet" href={`/runs?workflow=${name}`}>
            Its runs
          </Link>
        </>
      ),
    },
  ];
  return (
    <Page
      title="Workflows"
      actions={
        mayEdit && (
          <>
            <Button icon={Sparkles} onClick={() => navigate(`${pathOf(drafts.begin())}?builder`)}>
              Describe one
            </Button>
            <Button icon={Blocks} onClick={() => navigate('/templates')}>
              From a template
            </Button>
            <Button look="primary" icon={Plus} onClick={() => navigate(pathOf(drafts.begin()))}>
              New workflow
            </Button>
          </>
        )
      }
    >
      <PagedTable
        label="Workflows"
        list={['workflows']}
        read={(after) => ask(api.GET('/workflows', { params: { query: { after } } }))}
        columns={columns}
        id={(head) => head.name}
        empty={
          <Empty icon={Workflow} title="No workflows yet">
            <p>{mayEdit ? 'Draw one, start from a template, or describe one to the builder.' : 'An editor can add one.'}</p>
          </Empty>
        }
      />
      {neverSaved.length > 0 && (
        <Section title="Not saved yet, and only in this browser">
          <Table
            label="Unsaved workflows"
            rows={neverSaved}
            id={([target]) => target.name}
            columns={[
              { title: 'Name', cell: ([target, source]) => <Link href={pathOf(target)}>{nameOf(source) || 'Unnamed'}</Link> },
              {
                title: 'Actions',
                kind: 'actions',
                cell: ([target, source]) => (
                  <Confirmed
                    action="Discard"
                    what={nameOf(source) || 'it'}
                    effect="It was never saved, so it cannot be brought back."
                    submit={() => {
                      drafts.remove(target);
                      setNeverSaved(drafts.neverSaved());
                      return Promise.resolve();
                    }}
                  />
                ),
              },
            ]}
          />
        </Section>
      )}
    </Page>
  );
}
