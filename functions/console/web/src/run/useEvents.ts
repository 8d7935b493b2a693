import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useRef, useState } from 'react';
import { Problem, api, ask } from '../api/client';
import { runQuery } from '../api/queries';
import type { Run, RunEvent } from '../api/types';

export const hasEnded = ({ status }: Pick<Run, 'status'>): boolean =>
  status === 'completed' || status === 'failed' || status === 'cancelled';

const longPollSeconds = 20;
const ends = ['execution_completed', 'execution_failed', 'execution_cancelled'];

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      removeEventListener('online', done);
      resolve();
    };
    const timer = setTimeout(done, milliseconds);
    addEventListener('online', done);
  });
}

export interface Stream {
  events: RunEvent[];
  /** Set while the server cannot be reached. */
  trouble: Error | null;
}

/** Follows a run's events, and keeps its view fresh. Each request names the last event seen, so a dropped connection loses none. */
export function useEvents(run: Run): Stream {
  const queries = useQueryClient();
  const [stream, setStream] = useState<Stream>({ events: [], trouble: null });
  const last = useRef<RunEvent>(undefined);
  const seen = stream.events.at(-1)?.seq ?? 0;
  // A failed run that is retried has events again.
  const isOver = hasEnded(run) && seen >= run.last_event && ends.includes(stream.events.at(-1)?.type ?? '');

  useEffect(() => {
    if (isOver) return undefined;
    const stop = new AbortController();
    const follow = async () => {
      for (let failures = 0; !stop.signal.aborted;) {
        try {
          const query = { after: last.current?.seq ?? 0, wait: failures > 0 ? 0 : longPollSeconds };
          // A connection may also die in silence.
          const signal = AbortSignal.any([stop.signal, AbortSignal.timeout((longPollSeconds + 10) * 1000)]);
          const page = await ask(api.GET('/executions/{run_id}/events', { params: { path: { run_id: run.id }, query }, signal }));
          stop.signal.throwIfAborted();
          const fresh = page.items ?? [];
          [last.current, failures] = [fresh.at(-1) ?? last.current, 0];
          setStream((now) => (fresh.length > 0 || now.trouble ? { events: [...now.events, ...fresh], trouble: null } : now));
          // A busy run's events are taken several at a time.
          if (!page.next) await pause(fresh.length > 0 ? 100 : 1000);
        } catch (error) {
          if (error === stop.signal.reason) return;
          setStream((now) => ({ ...now, trouble: error as Error }));
          if (error instanceof Problem && !error.passes) return;
          await pause(Math.min(500 * 2 ** failures++, 8000));
        }
      }
    };
    void follow();
    return () => stop.abort();
  }, [run.id, isOver]);

  // The view of a long run is large, so it is read again less often.
  const [isBehind, size] = [seen > run.last_event, run.last_event];
  useEffect(() => {
    if (!isBehind) return undefined;
    const refresh = () => void queries.refetchQueries(runQuery(run.id), { cancelRefetch: false });
    const timer = setInterval(refresh, Math.min(100 + size, 2000));
    return () => clearInterval(timer);
  }, [isBehind, size, queries, run.id]);

  return stream;
}
