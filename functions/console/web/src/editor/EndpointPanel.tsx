import { useQuery } from '@tanstack/react-query';
import { Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { api, ask, serverUrl } from '../api/client';
import { drawingQuery, headQuery } from '../api/queries';
import { useMay } from '../api/session';
import type { Api } from '../api/types';
import { asSchema } from '../form/schema';
import { Copyable } from '../ui/Button';
import { words } from '../ui/format';
import { Facts, Section, Time } from '../ui/layout';
import { Empty, Failure, Loaded, Notice } from '../ui/states';
import { curlLine, sampleOf } from './curl';
import type { Saved, Work } from './useWork';

export function EndpointPanel({ work: { saved } }: { work: Work }): ReactNode {
  return saved ? (
    <Endpoint saved={saved} />
  ) : (
    <Empty icon={Plug} title="No endpoint yet">
      <p>Save the workflow, and programs can start it.</p>
    </Empty>
  );
}

function Endpoint({ saved }: { saved: Saved }): ReactNode {
  const name = saved.workflow;
  const mayAdminister = useMay('administer');
  const head = useQuery(headQuery(name));
  const active = head.data?.active_version;
  const drawing = useQuery(drawingQuery({ workflow: name, version: active ?? saved.version }));
  const triggers = useQuery({
    queryKey: ['triggers', name],
    queryFn: () => ask(api.GET('/workflows/{name}/triggers', { params: { path: { name } } })),
  });
  const bodyOf = ({ input_schema, scope }: Api['Drawing']) => ({
    input: sampleOf(asSchema(input_schema)),
    scope: scope ? Object.fromEntries(scope.map((label) => [label, '...'])) : undefined,
    version: active ? undefined : saved.version,
  });
  return (
    <div className="stack padded">
      <Section title="Start a run">
        {head.data && !active && (
          <Notice tone="warn">No version is active, so this names version {saved.version}, and needs an editor's key.</Notice>
        )}
        <Loaded query={drawing}>
          {(found) => <Copyable what="the command" text={curlLine(`${serverUrl}/workflows/${name}/executions?wait=25`, bodyOf(found))} />}
        </Loaded>
        <p className="muted">
          It answers with the run once that ends or waits, or after 25 seconds. A key with the role runner can start the active version
          {mayAdminister ? (
            <>
              : <Link href="/settings/keys">create one</Link>.
            </>
          ) : (
            '; an admin can create one.'
          )}
        </p>
      </Section>
      <Failure error={triggers.error} />
      {triggers.data?.items?.map((trigger) => (
        <Section key={trigger.name} title={`${words(trigger.type)} trigger ${trigger.name}`}>
          {trigger.url && <Copyable what="the address" text={trigger.url} />}
          <Facts
            facts={{
              Schedule: trigger.schedule,
              Next: trigger.next_at && <Time at={trigger.next_at} />,
              Queue: trigger.queue_urls?.join(' '),
              Secret: trigger.secret && `${trigger.secret}${trigger.secret_set ? '' : ' (not set)'}`,
            }}
          />
          {trigger.last_failure && (
            <Notice tone="warn">
              It failed <Time at={trigger.last_failure.at} />: {trigger.last_failure.message}
            </Notice>
          )}
        </Section>
      ))}
    </div>
  );
}
