import { Braces } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { serverUrl } from '../api/client';
import { isFields } from '../api/json';
import { CopyButton, IconButton } from './Button';
import { count, visible } from './format';

// A value may have megabytes. What is cut says so, and opens with a click.
const firstCharacters = 6000;
const firstEntries = 30;
const openDepth = 4;

export function Text({ text, className = '' }: { text: string; className?: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const cut = !whole && text.length > firstCharacters;
  return (
    <span className={`text ${className}`}>
      {visible(cut ? text.slice(0, firstCharacters) : text)}
      {cut && (
        <button type="button" className="link more" onClick={() => setWhole(true)}>
          Show all {count(text.length)} characters
        </button>
      )}
    </span>
  );
}

function Entries({ entries, depth }: { entries: [string, unknown][]; depth: number }): ReactNode {
  const [shown, setShown] = useState(depth > openDepth ? 0 : firstEntries);
  return (
    <>
      <dl>
        {entries.slice(0, shown).map(([key, value]) => (
          <div key={key}>
            <dt>{visible(key)}</dt>
            <dd>
              <Tree value={value} depth={depth + 1} />
            </dd>
          </div>
        ))}
      </dl>
      {shown < entries.length && (
        <button type="button" className="link more" onClick={() => setShown(shown * 10 || firstEntries)}>
          Show more: {count(entries.length - shown)} left
        </button>
      )}
    </>
  );
}

function Tree({ value, depth }: { value: unknown; depth: number }): ReactNode {
  if (typeof value === 'string' && /^file_[0-9a-f]{32}$/.test(value)) return <a href={`${serverUrl}/files/${value}/content`}>{value}</a>;
  if (typeof value === 'string' && value) return <Text text={value} />;
  const entries = Array.isArray(value) || isFields(value) ? Object.entries(value) : [];
  return entries.length > 0 ? (
    <Entries entries={entries} depth={depth} />
  ) : (
    <code className="literal">{JSON.stringify(value ?? null)}</code>
  );
}

/** Any JSON value, for reading, or as JSON. */
export function Value({ title, value }: { title: string; value: unknown }): ReactNode {
  const [asJson, setAsJson] = useState(false);
  const json = JSON.stringify(value ?? null, null, 2);
  return (
    <div className="value" role="group" aria-label={title}>
      <div className="row">
        <strong className="grow">{title}</strong>
        <IconButton icon={Braces} label="Show as JSON" aria-pressed={asJson} onClick={() => setAsJson(!asJson)} />
        <CopyButton text={json} what="as JSON" />
      </div>
      <div className="content">{asJson ? <Text text={json} className="mono" /> : <Tree value={value} depth={0} />}</div>
    </div>
  );
}
