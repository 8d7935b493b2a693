import { isAlias, isCollection, isMap, isScalar, isSeq, visit, type ParsedNode, type YAMLMap, type YAMLSeq } from 'yaml';
import { equal, isFields, own, type Fields } from '../api/json';
import { align, permutation } from './align';
import { read } from './read';
import { toInlineYaml, toYaml, toYamlItem } from './write';

/**
 * Returns the text, changed to say `next`. Only the characters of what differs are touched, so comments, quotes and
 * layout stay. An alias keeps its value when its anchor gets another. The result is read again, and refused if it says anything else.
 */
export function patch(text: string, next: unknown): string {
  const { document, value, error } = read(text);
  if (error) throw new Error(`the YAML has a mistake on line ${error.line}; correct that first`);
  const root = document.contents;
  if (!isCollection(root)) return `${text.replace(/^(null|~)\s*$/m, '').replace(/[^\n]$/, '$&\n')}${toYaml(next)}\n`;
  // JSON is valid wherever a value may stand, so it serves where the usual way of writing one would not.
  for (const asJson of root.flow ? [true] : [false, true]) {
    const patcher = new Patcher(text, asJson);
    patcher.change({ node: root, start: root.range[0], column: 0, after: 'nothing', flow: false }, value, next);
    const patched = patcher.result();
    if (equal(read(patched).value, next)) return patched;
  }
  throw new Error('this change cannot be made without rewriting other parts of the YAML; make it there');
}

/** Where a value stands. */
interface Slot {
  node: ParsedNode | null;
  /** Just behind its colon or dash. */
  start: number;
  /** That of its key or dash. */
  column: number;
  after: 'key' | 'dash' | 'nothing';
  flow: boolean;
}

/** An entry of a mapping or a list, as it is written. */
interface Entry {
  start: number;
  end: number;
  slot: Slot;
}

/** What becomes of a collection's entries. Each of `added` goes before the entry with its index, or at the end. */
interface Plan {
  removed: Set<number>;
  added: [index: number, entry: Fields | unknown[]][];
}

class Patcher {
  private readonly splices: { from: number; to: number; insert: string }[] = [];
  /** The anchors whose values change, so that their aliases must be written out. */
  private readonly altered = new Set<string>();

  constructor(
    private readonly text: string,
    private readonly asJson: boolean,
  ) {}

  result(): string {
    const lineBreak = this.text.includes('\r\n') ? '\r\n' : '\n';
    let [out, done] = ['', 0];
    for (const { from, to, insert } of this.splices.toSorted((a, b) => a.from - b.from || a.to - b.to)) {
      out += this.text.slice(done, from) + insert.replace(/\r?\n/g, lineBreak);
      done = Math.max(done, to);
    }
    return out + this.text.slice(done);
  }

  change(slot: Slot, before: unknown, after: unknown): void {
    const { node } = slot;
    const same = equal(before, after);
    if (same && (isAlias(node) ? !this.altered.has(node.source) : this.altered.size === 0 || !isCollection(node))) return;
    if (!same && node?.anchor) this.altered.add(node.anchor);
    const filled = (value: unknown) => Object.keys(value as object).length > 0;
    if (isMap(node) && isFields(before) && isFields(after) && filled(before) && filled(after)) this.changeMap(slot, node, before, after);
    else if (isSeq(node) && Array.isArray(before) && Array.isArray(after) && filled(before) && filled(after))
      this.changeList(slot, node, before, after);
    else if (!same || isAlias(node)) this.replace(slot, after);
  }

  private changeMap(slot: Slot, map: YAMLMap.Parsed, before: Fields, after: Fields): void {
    const flow = slot.flow || Boolean(map.flow);
    const [oldKeys, newKeys] = [Object.keys(before), Object.keys(after)];
    const fresh = newKeys.filter((key) => !Object.hasOwn(before, key));
    const plan: Plan = { removed: new Set(), added: [] };
    const written = new Set<string>();
    const entries = map.items.map(({ key, value, srcToken }, i): Entry => {
      const colon = srcToken?.sep?.find((token) => token.type === 'map-value-ind');
      const inner: Slot = {
        node: value,
        start: colon ? colon.offset + 1 : key.range[1],
        column: this.columnOf(key.range[0]),
        after: 'key',
        flow,
      };
      const name = isScalar(key) ? String(key.value) : '';
      const successor = oldKeys.length === newKeys.length ? newKeys[oldKeys.indexOf(name)] : undefined;
      const kept = Object.hasOwn(after, name) ? name : fresh.find((candidate) => candidate === successor);
      if (kept !== undefined) {
        written.add(kept);
        if (kept !== name) this.splice(key.range[0], key.range[1], this.inline(kept));
        this.change(inner, before[name], after[kept]);
      } else if (Object.hasOwn(before, name)) {
        plan.removed.add(i);
        this.forget(value);
      }
      return { start: key.range[0], end: this.endOf(inner), slot: inner };
    });
    // A key that is not written, and has not changed, comes from a merge.
    for (const key of newKeys) {
      if (!written.has(key) && !equal(own(before, key), after[key])) plan.added.push([entries.length, { [key]: after[key] }]);
    }
    this.rearrange(slot, entries, plan, after);
  }

  private changeList(slot: Slot, list: YAMLSeq.Parsed, before: unknown[], after: unknown[]): void {
    const flow = slot.flow || Boolean(list.flow);
    const tokens = list.srcToken?.type === 'block-seq' ? list.srcToken.items : [];
    const entries = list.items.map((node, i): Entry => {
      const dash = tokens[i]?.start.find((token) => token.type === 'seq-item-ind')?.offset;
      const start = dash ?? (node.anchor ? this.text.lastIndexOf('&', node.range[0]) : node.range[0]);
      const inner: Slot = { node, start: flow ? start : start + 1, column: this.columnOf(start), after: flow ? 'nothing' : 'dash', flow };
      return { start, end: this.endOf(inner), slot: inner };
    });
    if (!flow && !this.asJson && this.reorder(entries, before, after)) return;
    const plan: Plan = { removed: new Set(), added: [] };
    const successors = align(before, after);
    let next = 0;
    entries.forEach((entry, i) => {
      const successor = successors[i];
      if (successor === undefined) {
        plan.removed.add(i);
        this.forget(entry.slot.node);
        return;
      }
      for (; next < successor; next++) plan.added.push([i, [after[next]]]);
      this.change(entry.slot, before[i], after[next++]);
    });
    for (; next < after.length; next++) plan.added.push([entries.length, [after[next]]]);
    this.rearrange(slot, entries, plan, after);
  }

  /** If the items have only changed places, moves their lines, with the comments above them. */
  private reorder(entries: Entry[], before: unknown[], after: unknown[]): boolean {
    const sources = equal(before, after) ? undefined : permutation(before, after);
    if (!sources) return false;
    const spans = entries.map(({ start, end }) => {
      const lead = /(?:^[ \t]*#.*\r?\n)*^[ \t]*(?![^])/m.exec(this.text.slice(0, start));
      return { from: lead?.index ?? -1, to: this.endOfLine(end) };
    });
    if (spans.some(({ from }, i) => from < (spans[i - 1]?.to ?? 0))) return false;
    spans.forEach(({ from, to }, i) => {
      const source = spans[sources[i] ?? i];
      this.splice(from, to, this.text.slice(source?.from, source?.to));
    });
    return true;
  }

  private rearrange(slot: Slot, entries: Entry[], { removed, added }: Plan, after: unknown): void {
    const lastKept = entries.findLast((_, i) => !removed.has(i));
    const last = entries.at(-1);
    if (!lastKept || !last) {
      this.replace(slot, after);
      return;
    }
    const { flow, column } = last.slot;
    const newLine = `\n${' '.repeat(column)}`;
    for (const i of removed) {
      const [entry, next] = [entries[i] as Entry, entries[i + 1]];
      const lineStart = entry.start - this.columnOf(entry.start);
      if (flow && entry.start > lastKept.start) this.splice(entries[i - 1]?.end ?? 0, entry.end, '');
      else if (next && (flow || this.text.slice(lineStart, entry.start).trim())) this.splice(entry.start, next.start, '');
      else this.splice(this.text.slice(0, lineStart).trimEnd().length, this.endOfLine(entry.end), '');
    }
    for (const [index, entry] of added) {
      const text = flow ? this.inline(entry).slice(1, -1) : this.block(entry).replace(/\n(?=.)/g, newLine);
      const previous = entries.findLast((_, i) => i < index && !removed.has(i));
      const at = previous ? (flow ? previous.end : this.endOfLine(previous.end)) : (entries[index]?.start ?? 0);
      const separator = flow ? ', ' : newLine;
      this.splice(at, at, previous ? separator + text : text + separator);
    }
  }

  private replace(slot: Slot, value: unknown): void {
    this.forget(slot.node);
    const end = this.endOf(slot);
    if (slot.flow || slot.after === 'nothing') {
      const text = slot.flow || this.asJson ? this.inline(value) : toYaml(value);
      const lacksColon = slot.after === 'key' && this.text[slot.start - 1] !== ':';
      this.splice(slot.start, end, slot.after === 'key' ? `${lacksColon ? ':' : ''} ${text}` : text);
      return;
    }
    const text = slot.after === 'key' ? this.block({ k: value }).replace(/^[^:]*:/, '') : this.block([value]).slice(1);
    const [head = '', ...rest] = text.replace(/\n(?=.)/g, `\n${' '.repeat(slot.column)}`).split('\n');
    // The comment on the first line stays there, whether the value takes one line or many.
    const firstLineEnd = this.endOfLine(slot.start);
    const beside =
      end <= firstLineEnd
        ? this.text.slice(end, firstLineEnd)
        : /^\s*(?:[|>][-+\d]*)?(\s+#.*)$/.exec(this.text.slice(slot.start, firstLineEnd))?.[1];
    this.splice(slot.start, this.endOfLine(end), [head + (beside ?? ''), ...rest].join('\n'));
  }

  /** Writes the one entry of a mapping or a list. */
  private block(entry: Fields | unknown[]): string {
    const [key, value] = Object.entries(entry)[0] ?? [];
    if (!Array.isArray(entry)) return this.asJson ? `${this.inline(key)}: ${this.inline(value)}` : toYaml(entry);
    return this.asJson ? `- ${this.inline(value)}` : toYamlItem(value);
  }

  private inline(value: unknown): string {
    return this.asJson ? JSON.stringify(value) : toInlineYaml(value);
  }

  private forget(node: ParsedNode | null): void {
    visit(node, {
      Value: (_, { anchor }) => {
        if (anchor) this.altered.add(anchor);
      },
    });
  }

  private splice(from: number, to: number, insert: string): void {
    this.splices.push({ from, to, insert });
  }

  /** Where a value's own characters end, before any comment or empty line. */
  private endOf({ node, start }: Slot): number {
    if (isCollection(node) && !node.flow) {
      const last = node.items.at(-1);
      const inner = last && 'key' in last ? { node: last.value, start: last.key.range[1] + 1 } : { node: last ?? null, start };
      return this.endOf(inner as Slot);
    }
    if (!node || node.range[0] === node.range[1]) return isScalar(node) ? this.text.slice(0, node.range[0]).trimEnd().length : start;
    const keepsEmptyLines = /^[|>]\d?\+/.test(this.text.slice(node.range[0], node.range[0] + 3));
    return keepsEmptyLines ? this.endOfLine(node.range[1] - 1) : this.text.slice(0, node.range[1]).trimEnd().length;
  }

  private columnOf(offset: number): number {
    return offset - (offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1);
  }

  private endOfLine(offset: number): number {
    const found = this.text.indexOf('\n', offset);
    return found < 0 ? this.text.length : found - Number(this.text[found - 1] === '\r');
  }
}
