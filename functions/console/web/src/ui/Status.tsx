import {
  Ban,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleSlash,
  CircleX,
  Clock,
  Hand,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Run, Step } from '../api/types';

export type Tone = 'info' | 'good' | 'warn' | 'bad' | 'plain';
export type AnyStatus = Run['status'] | Step['status'];

export const statuses: Record<AnyStatus, { label: string; tone: Tone; icon: LucideIcon }> = {
  queued: { label: 'Queued', tone: 'plain', icon: Clock },
  waiting_for_worker: { label: 'Waiting for a worker', tone: 'plain', icon: CircleDashed },
  running: { label: 'Running', tone: 'info', icon: LoaderCircle },
  waiting: { label: 'Waiting', tone: 'warn', icon: Hand },
  waiting_for_approval: { label: 'Awaiting approval', tone: 'warn', icon: Hand },
  paused: { label: 'Paused', tone: 'warn', icon: CirclePause },
  completed: { label: 'Completed', tone: 'good', icon: CircleCheck },
  failed: { label: 'Failed', tone: 'bad', icon: CircleX },
  cancelled: { label: 'Cancelled', tone: 'plain', icon: Ban },
  skipped: { label: 'Skipped', tone: 'plain', icon: CircleSlash },
};

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function StatusIcon({ status }: { status: AnyStatus }): ReactNode {
  const { icon: Icon, tone, label } = statuses[status];
  return <Icon className={`toned ${tone} ${status === 'running' ? 'spin' : ''}`} role="img" aria-label={label} />;
}

export function Status({ status, label }: { status: AnyStatus; label?: string }): ReactNode {
  const { icon: Icon, tone } = statuses[status];
  return (
    <Badge tone={tone}>
      <Icon className={status === 'running' ? 'spin' : ''} />
      {label ?? statuses[status].label}
    </Badge>
  );
}
