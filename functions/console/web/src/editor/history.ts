import { useState } from 'react';

const depth = 200;
/** Changes of one thing that come faster than this are undone together. */
const pause = 1000;

interface Timeline<T> {
  past: T[];
  present: T;
  future: T[];
  last?: { of: string; at: number };
}

export interface History<T> {
  present: T;
  /** `of` names what is being typed into. */
  set: (next: T, of?: string) => void;
  undo?: () => void;
  redo?: () => void;
}

export function useHistory<T>(initial: T): History<T> {
  const [{ past, present, future }, setTimeline] = useState<Timeline<T>>({ past: [], present: initial, future: [] });
  const set = (next: T, of?: string) => {
    const at = Date.now();
    setTimeline((now) => {
      const goesOn = of !== undefined && now.last?.of === of && at - now.last.at < pause;
      return {
        past: goesOn ? now.past : [...now.past.slice(-depth), now.present],
        present: next,
        future: [],
        last: of === undefined ? undefined : { of, at },
      };
    });
  };
  const [previous, next] = [past.at(-1), future[0]];
  return {
    present,
    set,
    undo:
      previous === undefined ? undefined : () => setTimeline({ past: past.slice(0, -1), present: previous, future: [present, ...future] }),
    redo: next === undefined ? undefined : () => setTimeline({ past: [...past, present], present: next, future: future.slice(1) }),
  };
}
