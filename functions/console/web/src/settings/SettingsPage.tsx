import type { ReactNode } from 'react';
import { Link, Redirect } from 'wouter';
import { may, useMe, type Ability } from '../api/session';
import { Page } from '../ui/layout';
import { Account } from './Account';
import { Agents } from './Agents';
import { AuditLog } from './AuditLog';
import { Budgets } from './Budgets';
import { Keys } from './Keys';
import { Knowledge } from './Knowledge';
import { Members } from './Members';
import { Secrets } from './Secrets';
import { Sessions } from './Sessions';
import './settings.css';
import { Tools } from './Tools';
import { WorkspaceForm } from './WorkspaceForm';

const sections: { id: string; title: string; about: string; needs?: Ability; view: ReactNode }[] = [
  {
    id: 'tools',
    title: 'MCP servers',
    about: 'The tools that workflows may name. Only admins register them.',
    needs: 'edit',
    view: <Tools />,
  },
  {
    id: 'models',
    title: 'Models',
    about: "Further providers, prices, and the builder's model. The providers' keys are secrets.",
    needs: 'administer',
    view: <WorkspaceForm keys={['providers', 'models', 'builder']} />,
  },
  { id: 'agents', title: 'Agents', about: 'Versioned agents that many nodes can bind to.', view: <Agents /> },
  { id: 'knowledge', title: 'Knowledge', about: 'Texts that an agent searches with the tool knowledge.NAME.', view: <Knowledge /> },
  { id: 'secrets', title: 'Secrets', about: 'A value can be set, and never read back.', needs: 'edit', view: <Secrets /> },
  { id: 'budgets', title: 'Budgets', about: 'What models have cost, and what they may cost in a month.', view: <Budgets /> },
  {
    id: 'policy',
    title: 'Policy',
    about: 'What the audit forbids and waives, and what nodes get by default.',
    needs: 'administer',
    view: <WorkspaceForm keys={['policy', 'defaults', 'agents']} />,
  },
  {
    id: 'connections',
    title: 'Connections',
    about: 'Notifications, queues, traces and single sign-on.',
    needs: 'administer',
    view: <WorkspaceForm keys={['notifications', 'queues', 'telemetry', 'oidc']} />,
  },
  { id: 'sessions', title: 'Sessions', about: 'What agents remember between runs.', view: <Sessions /> },
  { id: 'keys', title: 'API keys', about: 'For programs and the command line.', needs: 'administer', view: <Keys /> },
  { id: 'members', title: 'Members', about: 'Who can sign in, and what they may do.', needs: 'edit', view: <Members /> },
  { id: 'log', title: 'Audit log', about: 'Who did what. Nothing in it can be changed.', needs: 'administer', view: <AuditLog /> },
  { id: 'account', title: 'Your account', about: 'Your password, and how the console looks.', view: <Account /> },
];

export default function SettingsPage({ section }: { section?: string }): ReactNode {
  const me = useMe();
  const allowed = sections.filter(({ needs }) => !needs || may(me, needs));
  const current = allowed.find(({ id }) => id === section);
  if (!current) return <Redirect to={`/settings/${allowed[0]?.id ?? ''}`} replace />;
  return (
    <div className="settings">
      <nav aria-label="Settings">
        {allowed.map(({ id, title }) => (
          <Link key={id} href={`/settings/${id}`} aria-current={id === current.id ? 'page' : undefined}>
            {title}
          </Link>
        ))}
      </nav>
      <Page key={current.id} title={current.title} about={current.about}>
        {current.view}
      </Page>
    </div>
  );
}
