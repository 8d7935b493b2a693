import { useQuery } from '@tanstack/react-query';
import { Compass } from 'lucide-react';
import { Suspense, lazy, type ReactNode } from 'react';
import { Link, Route, Router, Switch } from 'wouter';
import { api, ask, remember } from '../api/client';
import { SessionContext } from '../api/session';
import { WorkflowsPage } from '../workflows/WorkflowsPage';
import { RunsPage } from '../runs/RunsPage';
import { InboxPage } from '../inbox/InboxPage';
import { TemplatesPage } from '../templates/TemplatesPage';
import { Empty, Loaded, Loading } from '../ui/states';
import { Crash } from './Crash';
import { Shell } from './Shell';

// These bring the canvas or the code editor, which are most of the bytes.
const EditorPage = lazy(() => import('../editor/EditorPage'));
const RunPage = lazy(() => import('../run/RunPage'));
const SettingsPage = lazy(() => import('../settings/SettingsPage'));

function Screens(): ReactNode {
  return (
    <Switch>
      <Route path="/">
        <WorkflowsPage />
      </Route>
      <Route path={/^\/(workflows|drafts)\/([^/]+)$/}>
        {(parts) => <EditorPage kind={parts[0] === 'drafts' ? 'drafts' : 'workflows'} name={parts[1] ?? ''} />}
      </Route>
      <Route path="/runs">
        <RunsPage />
      </Route>
      <Route path="/runs/:id">{({ id }) => <RunPage id={id} />}</Route>
      <Route path="/approvals">
        <InboxPage />
      </Route>
      <Route path="/templates">
        <TemplatesPage />
      </Route>
      <Route path="/settings/:section?">{({ section }) => <SettingsPage section={section} />}</Route>
      <Route>
        <Empty icon={Compass} title="There is no such page">
          <Link href="/">Go to the workflows</Link>
        </Empty>
      </Route>
    </Switch>
  );
}

export function App(): ReactNode {
  const me = useQuery({ queryKey: ['me'], queryFn: async () => remember(await ask(api.GET('/me'))) });
  return (
    <Loaded query={me}>
      {(signedIn) => (
        <SessionContext value={signedIn}>
          <Router base={new URL(document.baseURI).pathname.slice(0, -1)}>
            <Shell>
              <Crash>
                <Suspense fallback={<Loading />}>
                  <Screens />
                </Suspense>
              </Crash>
            </Shell>
          </Router>
        </SessionContext>
      )}
    </Loaded>
  );
}
