import { useQuery } from '@tanstack/react-query';
import { CodeXml, LayoutGrid, ListChecks, Play, Redo2, Rocket, Save, Undo2 } from 'lucide-react';
import { useEffect, useEffectEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Link } from 'wouter';
import { api, ask } from '../api/client';
import { headQuery } from '../api/queries';
import { useMay } from '../api/session';
import { useChange } from '../api/useChange';
import { StartDialog } from '../run/StartDialog';
import { Button, IconButton } from '../ui/Button';
import { Opener } from '../ui/Dialog';
import { Badge } from '../ui/Status';
import type { Work } from './useWork';

interface ToolbarProps {
  work: Work;
  name: string;
  showsYaml: boolean;
  onYaml: () => void;
  onValidate: () => void;
  onOutcome: (error: Error | null) => void;
}

export function Toolbar({ work, name, showsYaml, onYaml, onValidate, onOutcome }: ToolbarProps): ReactNode {
  const { saved, unsaved } = work;
  const [mayEdit, mayRun] = [useMay('edit'), useMay('run')];
  const head = useQuery({ ...headQuery(saved?.workflow ?? ''), enabled: saved !== undefined }).data;
  const isActive = saved !== undefined && head?.active_version === saved.version;
  const reporting = { onSettled: (_: unknown, error: Error | null) => onOutcome(error) };
  const saving = useChange(work.save);
  const activating = useChange(async () => {
    const { workflow, version } = await work.save();
    return ask(api.POST('/workflows/{name}/versions/{n}/activate', { params: { path: { name: workflow, n: version } } }));
  });
  const busy = saving.isPending || activating.isPending;

  const saveByKey = () => {
    // A name is taken over only when its field is left.
    const field = document.activeElement;
    if (field instanceof HTMLElement) {
      flushSync(() => field.blur());
      field.focus();
    }
    if (!busy) saving.mutate(undefined, reporting);
  };
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    if (
      !(event.ctrlKey || event.metaKey) ||
      !mayEdit ||
      (event.target instanceof Element && event.target.closest('dialog, [data-own-undo]'))
    )
      return;
    const key = event.key.toLowerCase();
    if (key === 's') saveByKey();
    else if (key === 'y' || (key === 'z' && event.shiftKey)) work.redo?.();
    else if (key === 'z') work.undo?.();
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    addEventListener('keydown', pressed);
    return () => removeEventListener('keydown', pressed);
  }, []);

  // Only an editor may run a version that is not the active one.
  const runnable = mayEdit
    ? saved && !unsaved
      ? saved
      : { ...work.source, save: work.save }
    : head?.active_version && { workflow: head.name, version: head.active_version };
  return (
    <header className="toolbar row">
      <h1 className="cut">{name || saved?.workflow || 'Workflow'}</h1>
      <div className="row grow" role="status">
        {saved && (
          <Badge tone={isActive ? 'good' : 'plain'}>
            Version {saved.version} · {isActive ? 'active' : 'draft'}
          </Badge>
        )}
        {(unsaved || !saved) && <Badge tone="warn">{saved ? 'Unsaved changes' : 'Not saved'}</Badge>}
        {saved && head && head.latest_version > saved.version && <Badge tone="info">Version {head.latest_version} is newer</Badge>}
        {saved && <Link href={`/runs?workflow=${encodeURIComponent(saved.workflow)}`}>Its runs</Link>}
      </div>
      {mayEdit && (
        <>
          <IconButton icon={Undo2} label="Undo" disabled={!work.undo} onClick={work.undo} />
          <IconButton icon={Redo2} label="Redo" disabled={!work.redo} onClick={work.redo} />
          <IconButton
            icon={LayoutGrid}
            label="Tidy the layout"
            disabled={Object.keys(work.positions).length === 0}
            onClick={() => work.place({})}
          />
        </>
      )}
      <Button icon={CodeXml} aria-pressed={showsYaml} onClick={onYaml}>
        YAML
      </Button>
      {mayEdit && (
        <>
          <Button icon={ListChecks} onClick={onValidate}>
            Validate
          </Button>
          <Button
            icon={Save}
            busy={saving.isPending}
            disabled={busy || (saved && !unsaved)}
            onClick={() => saving.mutate(undefined, reporting)}
          >
            Save
          </Button>
          <Button
            icon={Rocket}
            busy={activating.isPending}
            disabled={busy || (isActive && !unsaved)}
            onClick={() => activating.mutate(undefined, reporting)}
          >
            Activate
          </Button>
        </>
      )}
      {mayRun && runnable ? (
        <Opener look="primary" icon={Play} dialog={(close) => <StartDialog of={runnable} example={work.example} onClose={close} />}>
          Run
        </Opener>
      ) : null}
    </header>
  );
}
