import { useEffect, useRef, useState } from 'react';
import { Problem, api, ask, bundle } from '../api/client';
import { asFields, asText, equal, type Fields } from '../api/json';
import type { Api, Source } from '../api/types';
import type { Positions } from '../canvas/graph';
import { patch } from '../yaml/patch';
import { read } from '../yaml/read';
import { blankSource, type Draft, type Drafts, type Target } from './drafts';
import { useHistory } from './history';

export interface Saved {
  workflow: string;
  version: number;
  source: Source;
}

export const savedOf = ({ workflow, version, definition, files }: Api['Version']): Saved => ({
  workflow,
  version,
  source: { text: definition ?? '', files: files ?? {} },
});

export interface Opened {
  drafts: Drafts;
  target: Target;
  draft: Draft;
  saved?: Saved;
}

/** The workflow that is being edited. Its text is the truth: the canvas and the forms read it, and patch it. */
export interface Work {
  source: Source;
  positions: Positions;
  saved?: Saved;
  unsaved: boolean;
  chat: Api['ChatTurn'][];
  example: Draft['example'];
  /** Why the last change was not made, or the work is not kept. */
  trouble: Error | null;
  undo?: () => void;
  redo?: () => void;
  write: (source: Source, of?: string) => void;
  change: (value: Fields, how?: { of?: string; positions?: Positions }) => void;
  place: (positions: Positions) => void;
  setChat: (chat: Api['ChatTurn'][]) => void;
  /** Goes on from a version, unless the text is no longer `replacing`. Undo brings back what was there. */
  adopt: (saved: Saved, replacing?: Source) => boolean;
  /** Returns the version that says what the editor does, after saving it if need be. */
  save: () => Promise<Saved>;
}

export const nameOf = (source: Source): string => asText(asFields(read(source.text).value).name);

async function latestOf(name: string): Promise<number> {
  try {
    return (await ask(api.GET('/workflows/{name}', { params: { path: { name } } }))).latest_version;
  } catch (error) {
    if (error instanceof Problem && error.status === 404) return 0;
    throw error;
  }
}

export function useWork({ drafts, target, draft, saved: opened }: Opened, onNamed: (name: string) => void): Work {
  const history = useHistory({ source: draft.source ?? opened?.source ?? blankSource, positions: draft.positions ?? {} });
  const { source, positions } = history.present;
  const [saved, setSaved] = useState(opened);
  const [chat, setChat] = useState(draft.chat ?? []);
  const [refused, setRefused] = useState<Error | null>(null);
  const [unkept, setUnkept] = useState<Error | null>(null);
  const warnedOf = useRef('');
  const unsaved = !equal(source, saved?.source ?? blankSource);
  const [kind, name] = saved ? (['workflows', saved.workflow] as const) : [target.kind, target.name];

  // Another tab may have unsaved text of this workflow. Only the tab that has had some may clear it.
  const hasKeptText = useRef(draft.source !== undefined);
  useEffect(() => {
    const keep = () => {
      const text = unsaved ? { source, version: saved?.version } : hasKeptText.current ? { source: undefined } : {};
      const kept: Draft = { ...drafts.get({ kind, name }), ...text, positions, chat, example: draft.example };
      hasKeptText.current = unsaved;
      if (kind === 'drafts' && !kept.source && chat.length === 0) drafts.remove({ kind, name });
      else drafts.set({ kind, name }, kept);
    };
    Promise.resolve()
      .then(keep)
      .then(
        () => setUnkept(null),
        () => setUnkept(new Error('this browser has no room for your unsaved changes, so they will not survive a reload; save them')),
      );
  }, [drafts, kind, name, unsaved, source, saved, positions, chat, draft.example]);

  /** What is on screen when an answer comes, if the editor still is. */
  const onScreen = useRef<Source>(undefined);
  useEffect(() => {
    onScreen.current = source;
    return () => (onScreen.current = undefined);
  }, [source]);

  const settle = (next: Saved) => {
    setSaved(next);
    if (kind === 'workflows' && name === next.workflow) return;
    drafts.remove({ kind, name });
    if (onScreen.current) onNamed(next.workflow);
  };

  const save = async (): Promise<Saved> => {
    if (saved && !unsaved) return saved;
    // Without a name the server's findings say what is wrong.
    const workflow = nameOf(source) || 'unnamed';
    const [latest, expected] = [await latestOf(workflow), saved?.workflow === workflow ? saved.version : 0];
    if (latest !== expected && warnedOf.current !== `${workflow} ${latest}`) {
      warnedOf.current = `${workflow} ${latest}`;
      const cause = expected ? `version ${latest} of ${workflow} was saved after you began` : `a workflow called ${workflow} exists`;
      throw new Error(
        `Nothing was saved: ${cause}. Try again to add yours as version ${latest + 1}${expected ? '' : ', or choose another name'}.`,
      );
    }
    const { version } = await ask(api.POST('/workflows/{name}/versions', { params: { path: { name: workflow } }, ...bundle(source) }));
    settle({ workflow, version, source });
    return { workflow, version, source };
  };

  return {
    source,
    positions,
    saved,
    unsaved,
    chat,
    setChat,
    save,
    example: draft.example,
    trouble: refused ?? unkept,
    undo: history.undo,
    redo: history.redo,
    write(next, of) {
      setRefused(null);
      history.set({ source: next, positions }, of);
    },
    change(value, how) {
      try {
        const text = patch(source.text, value);
        if (text !== source.text) history.set({ source: { ...source, text }, positions: how?.positions ?? positions }, how?.of);
        setRefused(null);
      } catch (error) {
        setRefused(error as Error);
      }
    },
    place: (next) => history.set({ source, positions: next }, 'positions'),
    adopt(next, replacing = source) {
      if (!equal(onScreen.current, replacing)) return false;
      history.set({ source: next.source, positions });
      settle(next);
      return true;
    },
  };
}
