import { FilePlus, Trash2 } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { mainFile } from '../api/client';
import { own, withField } from '../api/json';
import type { Finding, Source } from '../api/types';
import { Button, IconButton } from './Button';
import { Code } from './Code';

export interface Place {
  file: string;
  line: number;
}

interface SourceEditorProps {
  source: Source;
  /** `of` is the file that was typed into. Without this, the source is read-only. */
  onChange?: (source: Source, of?: string) => void;
  sharesHistory?: boolean;
  findings?: Finding[];
  place?: Place;
  onPlace: (place: Place) => void;
}

/** A definition's text, and those of the files that it names. */
export function SourceEditor({ source, onChange, sharesHistory, findings, place, onPlace }: SourceEditorProps): ReactNode {
  const [newPath, setNewPath] = useState<string>();
  const text = own(source.files, place?.file ?? '');
  const file = place && text !== undefined ? place.file : mainFile;
  const here = useMemo(() => findings?.filter((finding) => finding.file === file), [findings, file]);
  const setFile = (path: string, next: string | undefined, of?: string) =>
    onChange?.({ ...source, files: withField(source.files, path, next) }, of);
  const add = () => {
    if (newPath) {
      setFile(newPath, own(source.files, newPath) ?? '');
      onPlace({ file: newPath, line: 1 });
    }
    setNewPath(undefined);
  };
  return (
    <section className="source" aria-label="Source">
      <div className="row nowrap" data-own-undo>
        {newPath === undefined ? (
          <>
            <select aria-label="File" value={file} onChange={(event) => onPlace({ file: event.target.value, line: 1 })}>
              <option value={mainFile}>Definition</option>
              {Object.keys(source.files).map((path) => (
                <option key={path}>{path}</option>
              ))}
            </select>
            {onChange && file !== mainFile && (
              <IconButton icon={Trash2} label={`Remove ${file}`} onClick={() => setFile(file, undefined)} />
            )}
            {onChange && <IconButton icon={FilePlus} label="Add a file" onClick={() => setNewPath('')} />}
          </>
        ) : (
          <>
            <input
              autoFocus
              aria-label="Path of the new file"
              placeholder="checks/style.py"
              value={newPath}
              onChange={(event) => setNewPath(event.target.value)}
              onKeyDown={(event) => {
                if (event.key === 'Enter') {
                  event.preventDefault();
                  add();
                }
              }}
            />
            <Button onClick={add}>{newPath ? 'Add' : 'Cancel'}</Button>
          </>
        )}
      </div>
      <Code
        label={file === mainFile ? 'YAML' : file}
        text={text ?? source.text}
        plain={file !== mainFile && !/\.(ya?ml|json)$/.test(file)}
        sharesHistory={sharesHistory}
        findings={here}
        reveal={place?.file === file ? place : undefined}
        onChange={onChange && ((next) => (file === mainFile ? onChange({ ...source, text: next }, file) : setFile(file, next, file)))}
      />
    </section>
  );
}
