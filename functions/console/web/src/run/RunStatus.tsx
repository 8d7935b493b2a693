import type { ReactNode } from 'react';
import type { Api } from '../api/types';
import { Status } from '../ui/Status';

/** A queued run says what it waits for. */
export function RunStatus({ run: { status, queue } }: { run: Pick<Api['Summary'], 'status' | 'queue'> }): ReactNode {
  if (status !== 'queued') return <Status status={status} />;
  return queue ? (
    <Status status={status} label={`Waiting for ${queue.reason === 'key' ? 'its key' : 'a slot'}`} />
  ) : (
    <Status status="waiting_for_worker" />
  );
}
