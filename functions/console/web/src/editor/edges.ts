import { asFields, asText, isFields } from '../api/json';
import type { Link } from '../canvas/graph';

// The entries of a definition's edges: chains such as a.port -> [b, c] -> d, and {from, port, to}.
// A link's port is '' here if it is the default, unsaid.

type Chain = string[][];

function chainOf(entry: unknown): Chain {
  if (typeof entry === 'string')
    return entry.split('->').map((group) =>
      group
        .trim()
        .replace(/^\[(.*)\]$/, '$1')
        .split(',')
        .map((name) => name.trim()),
    );
  const { from, port, to } = asFields(entry);
  return [[[from, port].map(asText).filter(Boolean).join('.')], [asText(to)]];
}

const nodeOf = (name: string): string => name.split('.')[0] ?? '';
const link = (from: string, to: string): Link => ({ from: nodeOf(from), port: from.slice(nodeOf(from).length + 1), to: nodeOf(to) });

function textOf(chain: Chain): string {
  // Nothing leaves the last of a chain, so it names no port.
  const groups = chain.map((names, i) => (i === chain.length - 1 ? names.map(nodeOf) : names));
  return groups.map((names) => (names.length === 1 ? names.join() : `[${names.join(', ')}]`)).join(' -> ');
}

export function linksOf(entry: unknown): Link[] {
  const chain = chainOf(entry);
  return chain.flatMap((sources, i) => sources.flatMap((from) => (chain[i + 1] ?? []).map((to) => link(from, to))));
}

/** Adds a link, to a chain that ends at its source if there is one. */
export function withLink(entries: unknown[], { from, port, to }: Link): unknown[] {
  const at = port ? -1 : entries.findLastIndex((entry) => typeof entry === 'string' && chainOf(entry).at(-1)?.join() === from);
  return at < 0 ? [...entries, textOf([[port ? `${from}.${port}` : from], [to]])] : entries.with(at, `${asText(entries[at])} -> ${to}`);
}

/** Removes links. A chain is cut where they were, and says all else that it said. */
export function withoutLinks(entries: unknown[], goes: (link: Link) => boolean): unknown[] {
  return entries.flatMap((entry) => {
    if (!linksOf(entry).some(goes)) return [entry];
    const chain = chainOf(entry);
    const pieces: Chain[] = [];
    let open: Chain = [];
    chain.forEach((sources, i) => {
      open.push(sources);
      const targets = chain[i + 1] ?? [];
      const kept = sources.map((from) => targets.filter((to) => !goes(link(from, to))));
      if (targets.length > 0 && kept.every((some) => some.length === targets.length)) return;
      pieces.push(open, ...sources.map((from, j) => [[from], kept[j] ?? []]));
      open = [];
    });
    return pieces.filter((piece) => piece.length > 1 && piece.every((names) => names.length > 0)).map(textOf);
  });
}

/** Changes the names in the entries, each of which is a node or node.port. */
export function withNames(entries: unknown[], change: (name: string) => string): unknown[] {
  return entries.map((entry) => {
    if (typeof entry === 'string') return entry.replace(/\w(?:[\w.]|-(?!>))*/g, change);
    if (!isFields(entry)) return entry;
    const [source = '', to = ''] = chainOf(entry).flat().map(change);
    const { from, port } = link(source, to);
    return { ...entry, ...(entry.port ? { from, port } : { from: source }), to };
  });
}
