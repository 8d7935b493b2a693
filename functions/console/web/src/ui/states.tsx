import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { findingsOf } from '../api/client';
import { Button } from './Button';
import { Findings } from './Findings';
import { capitalized, visible } from './format';

const noticeIcons = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({
  tone = 'info',
  children,
  action,
}: {
  tone?: keyof typeof noticeIcons;
  children: ReactNode;
  action?: ReactNode;
}): ReactNode {
  const Icon = noticeIcons[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** Says what went wrong, if anything did. */
export function Failure({ error, retry }: { error: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  const findings = findingsOf(error).filter((finding) => finding.severity === 'error');
  if (findings.length > 0)
    return (
      <div role="alert">
        <Findings findings={findings} />
      </div>
    );
  // The server's errors are worded as clauses, and some start with a name.
  const sentence = /^(the|an?|this|there|that|you|your|no|only)\s/.test(error.message) ? capitalized(error.message) : error.message;
  return (
    <Notice tone="bad" action={retry && <Button onClick={retry}>Try again</Button>}>
      {visible(sentence)}
    </Notice>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="blank loading" role="status">
      <LoaderCircle className="spin" />
      Loading…
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="blank">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** Shows a query's data once it is there, and keeps it if a later reading fails. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? (
    <div className="padded">
      <Failure error={query.error} retry={query.refetch} />
    </div>
  ) : (
    <Loading />
  );
}
