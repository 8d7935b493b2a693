import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { useLocation, useSearch } from 'wouter';
import { headQuery, schemaQuery, versionQuery } from '../api/queries';
import { useMe } from '../api/session';
import { Loaded } from '../ui/states';
import { Drafts, pathOf, type Target } from './drafts';
import { Editor } from './Editor';
import './editor.css';
import { savedOf, type Opened } from './useWork';

export default function EditorPage(addressed: Target): ReactNode {
  const [me, queries, search] = [useMe(), useQueryClient(), useSearch()];
  const [, navigate] = useLocation();
  // The first save changes the address. The editor stays as it is, with its history and any open dialog.
  const [moved, setMoved] = useState<{ from: Target; to: string }>();
  const target = moved?.to === pathOf(addressed) ? moved.from : addressed;
  const named = (name: string) => {
    const to = pathOf({ kind: 'workflows', name });
    flushSync(() => setMoved({ from: target, to }));
    navigate(search ? `${to}?${search}` : to, { replace: true });
  };
  const query = useQuery({
    queryKey: ['editor', pathOf(target)],
    queryFn: async () => {
      const drafts = new Drafts(me);
      const opened: Opened = { drafts, target, draft: drafts.get(target) };
      const schema = queries.query(schemaQuery('workflow'));
      if (target.kind === 'workflows') {
        const head = await queries.query(headQuery(target.name));
        const begunFrom = opened.draft.source ? opened.draft.version : undefined;
        opened.saved = savedOf(await queries.query(versionQuery(target.name, Math.min(begunFrom ?? Infinity, head.latest_version))));
      }
      return { opened, schema: await schema };
    },
    staleTime: Infinity,
    gcTime: 0,
    retry: false,
    meta: { unchanging: true },
  });
  return (
    <Loaded query={query}>{({ opened, schema }) => <Editor key={pathOf(target)} opened={opened} schema={schema} onNamed={named} />}</Loaded>
  );
}
