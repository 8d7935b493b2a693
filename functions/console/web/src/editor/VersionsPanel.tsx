import { useInfiniteQuery, useMutation, useQuery, useQueryClient } from '@tanstack/react-query';
import { GitCompare, History } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { headQuery, versionQuery } from '../api/queries';
import { useMay } from '../api/session';
import { useChange } from '../api/useChange';
import { Input } from '../form/Labelled';
import { Button } from '../ui/Button';
import { Confirmed, Dialog, Opener } from '../ui/Dialog';
import { visible } from '../ui/format';
import { Time } from '../ui/layout';
import { Empty, Failure, Loaded, Loading } from '../ui/states';
import { Badge } from '../ui/Status';
import { savedOf, type Work } from './useWork';

export function VersionsPanel({ work }: { work: Work }): ReactNode {
  if (!work.saved)
    return (
      <Empty icon={History} title="No versions yet">
        <p>Each save adds one. None is ever changed.</p>
      </Empty>
    );
  return <Versions work={work} name={work.saved.workflow} />;
}

function Versions({ work, name }: { work: Work; name: string }): ReactNode {
  const [mayEdit, queries] = [useMay('edit'), useQueryClient()];
  const head = useQuery(headQuery(name)).data;
  const pages = useInfiniteQuery({
    queryKey: ['versions', name],
    queryFn: ({ pageParam }) => ask(api.GET('/workflows/{name}/versions', { params: { path: { name }, query: { after: pageParam } } })),
    initialPageParam: '',
    getNextPageParam: (page) => page.next || undefined,
  });
  const activating = useChange((n: number) => ask(api.POST('/workflows/{name}/versions/{n}/activate', { params: { path: { name, n } } })));
  const opening = useMutation({
    mutationFn: (n: number) => queries.query(versionQuery(name, n)),
    onSuccess: (version) => work.adopt(savedOf(version)),
  });
  const deactivate = () => ask(api.POST('/workflows/{name}/deactivate', { params: { path: { name } } }));
  return (
    <div className="stack padded">
      <Failure error={pages.error ?? opening.error ?? activating.error} />
      {pages.isPending && <Loading />}
      <ul className="stack tight" aria-label="Versions">
        {pages.data?.pages
          .flatMap((page) => page.items ?? [])
          .map(({ version, status, created_by, created_at }) => (
            <li key={version} className="item stack tight">
              <div className="row">
                <strong>Version {version}</strong>
                {status === 'active' && <Badge tone="good">Active</Badge>}
                {version === work.saved?.version && <Badge tone="info">Open</Badge>}
              </div>
              <small className="muted">
                {created_by} · <Time at={created_at} />
              </small>
              <div className="row">
                {work.unsaved ? (
                  <Confirmed
                    action="Open"
                    what={`version ${version}`}
                    effect="It takes the place of your unsaved changes."
                    submit={() => opening.mutateAsync(version)}
                  />
                ) : (
                  version !== work.saved?.version && (
                    <Button look="quiet" onClick={() => opening.mutate(version)}>
                      Open
                    </Button>
                  )
                )}
                {version > 1 && (
                  <Opener
                    look="quiet"
                    icon={GitCompare}
                    dialog={(close) => <Comparison name={name} version={version} latest={head?.latest_version} onClose={close} />}
                  >
                    Compare
                  </Opener>
                )}
                {mayEdit && status !== 'active' && (
                  <Button look="quiet" aria-label={`Activate version ${version}`} onClick={() => activating.mutate(version)}>
                    Activate
                  </Button>
                )}
                {mayEdit && status === 'active' && (
                  <Confirmed
                    action="Deactivate"
                    what={name}
                    effect="Its triggers stop, and its endpoint starts no runs. Runs in flight go on."
                    submit={deactivate}
                  />
                )}
              </div>
            </li>
          ))}
      </ul>
      {pages.hasNextPage && (
        <Button busy={pages.isFetchingNextPage} onClick={() => void pages.fetchNextPage()}>
          Show older versions
        </Button>
      )}
    </div>
  );
}

const changeTones = { added: 'good', changed: 'info', removed: 'bad' } as const;

function Comparison({
  name,
  version,
  latest,
  onClose,
}: {
  name: string;
  version: number;
  latest?: number;
  onClose: () => void;
}): ReactNode {
  const [from, setFrom] = useState(String(version - 1));
  const [to, setTo] = useState(String(version));
  const query = useQuery({
    queryKey: ['diff', name, from, to],
    queryFn: () => ask(api.GET('/workflows/{name}/diff', { params: { path: { name }, query: { from: Number(from), to: Number(to) } } })),
  });
  const kindOf = (line: string) =>
    /^(@@|\+\+\+|---)/.test(line) ? 'muted' : line.startsWith('+') ? 'added' : line.startsWith('-') ? 'removed' : '';
  return (
    <Dialog title={`Compare versions of ${name}`} wide onClose={onClose}>
      <div className="stack body">
        <div className="row">
          <Input label="From version" type="number" min={1} max={latest} value={from} onChange={setFrom} />
          <Input label="To version" type="number" min={1} max={latest} value={to} onChange={setTo} />
        </div>
        <Loaded query={query}>
          {({ changes, text }) => (
            <>
              <ul className="row" aria-label="Changes">
                {changes?.map((change, i) => (
                  <li key={i}>
                    <Badge tone={changeTones[change.kind]}>
                      {change.kind} {change.of} {change.name}
                    </Badge>
                  </li>
                ))}
                {!changes?.length && <li className="muted">{text ? 'Only comments or layout differ.' : 'They are the same.'}</li>}
              </ul>
              {text && (
                <pre className="diff" tabIndex={0}>
                  {text.split('\n').map((line, i) => (
                    <span key={i} className={kindOf(line)}>
                      {visible(line.replace(/\r$/, ''))}
                      {'\n'}
                    </span>
                  ))}
                </pre>
              )}
            </>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
