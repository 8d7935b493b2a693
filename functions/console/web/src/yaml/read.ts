import { LineCounter, isMap, isScalar, parseDocument, type Document } from 'yaml';

import { parseExact } from '../api/json';

export interface Reading {
  document: Document.Parsed;
  /** Undefined if there is an error. */
  value: unknown;
  error?: { message: string; line: number; column: number };
  /** The line of the key at a path of keys. */
  lineOf: (path: string[]) => number | undefined;
}

function parse(text: string): Reading {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { merge: true, intAsBigInt: true, lineCounter, prettyErrors: false, keepSourceTokens: true });
  const lineOf = (path: string[]) => {
    const parent = document.getIn(path.slice(0, -1), true);
    const key = isMap(parent) ? parent.items.find((pair) => isScalar(pair.key) && pair.key.source === path.at(-1))?.key : undefined;
    return isScalar(key) && key.range ? lineCounter.linePos(key.range[0]).line : undefined;
  };
  const failed = (message: string, offset: number): Reading => {
    const { line, col } = lineCounter.linePos(offset);
    return { document, value: undefined, error: { message, line, column: col }, lineOf };
  };
  const [error] = document.errors;
  if (error) return failed(error.message, error.pos[0]);
  try {
    const value: unknown = document.toJS({
      maxAliasCount: 10_000,
      reviver: (_, inner) => (typeof inner === 'bigint' ? parseExact(String(inner)) : inner),
    });
    JSON.stringify(value); // throws for an alias inside its own anchor
    return { document, value, lineOf };
  } catch (thrown) {
    return failed(
      thrown instanceof TypeError || thrown instanceof RangeError ? 'An alias stands inside its own anchor' : (thrown as Error).message,
      0,
    );
  }
}

let last: { text: string; reading: Reading } | undefined;

/** Reads YAML or JSON. An edit reads its result to check it, and the page reads that again, so the last reading is kept. */
export function read(text: string): Reading {
  if (last?.text !== text) last = { text, reading: parse(text) };
  return last.reading;
}
