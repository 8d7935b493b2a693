import { Pause, Play } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import type { RunEvent } from '../api/types';
import { Button } from '../ui/Button';
import { count } from '../ui/format';

interface ReplayProps {
  events: RunEvent[];
  /** How many of them are shown. Undefined is all, and those to come. */
  shown: number | undefined;
  onChange: (shown: number | undefined) => void;
}

const frame = 350;
const mostFrames = 100;

export function ReplayBar({ events, shown, onChange }: ReplayProps): ReactNode {
  const [started, setStarted] = useState(false);
  const playing = started && shown !== undefined;
  const total = events.length;
  useEffect(() => {
    if (!playing) return undefined;
    const next = shown + Math.ceil(total / mostFrames);
    const timer = setTimeout(() => onChange(next < total ? next : undefined), frame);
    return () => clearTimeout(timer);
  }, [playing, shown, total, onChange]);
  const at = shown ?? total;
  const said = at > 0 ? `${events[at - 1]?.type ?? ''} ${events[at - 1]?.node ?? ''}`.trim() : 'start';
  return (
    <div className="replay row nowrap">
      <Button
        look="quiet"
        icon={playing ? Pause : Play}
        onClick={() => {
          setStarted(!playing);
          onChange(shown ?? 0);
        }}
      >
        {playing ? 'Pause' : 'Replay'}
      </Button>
      <input
        type="range"
        aria-label="Moment of the run"
        aria-valuetext={said}
        min={0}
        max={total}
        value={at}
        onChange={(event) => {
          setStarted(false);
          onChange(event.target.valueAsNumber < total ? event.target.valueAsNumber : undefined);
        }}
      />
      <span className="muted small cut">
        {count(at)} of {count(total)} · {said}
      </span>
    </div>
  );
}
