import { useMutation } from '@tanstack/react-query';
import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { api, ask, signIn } from '../api/client';
import { useMe } from '../api/session';
import { IconButton } from '../ui/Button';
import { Failure } from '../ui/states';
import logo from './logo.svg';

const places = [
  { href: '/', label: 'Workflows', covers: /^\/($|workflows|drafts)/ },
  { href: '/runs', label: 'Runs', covers: /^\/runs/ },
  { href: '/approvals', label: 'Approvals', covers: /^\/approvals/ },
  { href: '/templates', label: 'Templates', covers: /^\/templates/ },
  { href: '/settings', label: 'Settings', covers: /^\/settings/ },
];

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const me = useMe();
  const [path] = useLocation();
  const leaving = useMutation({ mutationFn: () => ask(api.DELETE('/sessions/current')), onSuccess: () => signIn('console/') });
  return (
    <div className="shell">
      <header className="top row">
        <button type="button" className="button skip" onClick={() => document.querySelector('main')?.focus()}>
          Skip to the content
        </button>
        <span className="brand row nowrap">
          <img src={logo} alt="" width={22} height={22} />
          AgentForge
        </span>
        <nav className="row grow" aria-label="Main">
          {places.map(({ href, label, covers }) => (
            <Link key={href} href={href} aria-current={covers.test(path) ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        <Link className="who muted cut" href="/settings/account">
          {me.name} · {me.workspace}
        </Link>
        <IconButton icon={LogOut} label="Sign out" onClick={() => leaving.mutate()} />
      </header>
      <Failure error={leaving.error} />
      <main tabIndex={-1}>{children}</main>
    </div>
  );
}
