import { Document, isScalar, visit } from 'yaml';

import { isExact } from '../api/json';

const longestInlineList = 70;

const numberOf = (digits: string): bigint | number => (/^-?\d+$/.test(digits) ? BigInt(digits) : Number(digits));

function print(value: unknown, style: 'block' | 'item' | 'flow'): string {
  const flow = style === 'flow';
  const document = new Document(value, (_: unknown, inner: unknown) => (isExact(inner) ? numberOf(JSON.stringify(inner)) : inner), {
    aliasDuplicateObjects: false,
    flow,
  });
  visit(document, {
    Seq(_, list) {
      if (style === 'item' && list === document.contents) return;
      const short = list.items.join().length < longestInlineList;
      list.flow ||= short && list.items.every((item) => isScalar(item) && !/\s/.test(String(item.value)));
    },
    Scalar(_, scalar) {
      // A block that keeps its last empty lines would take in those that follow it.
      if ((flow ? /\n/ : /(^|\n)\s*\n$/).test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true }).slice(0, -1);
}

/** Writes a value as people would: in blocks, but for short lists of names. */
export const toYaml = (value: unknown): string => print(value, 'block');

/** Writes a value on one line, to stand inside brackets or braces. */
export const toInlineYaml = (value: unknown): string => print([value], 'flow').slice(1, -1);

/** Writes a value as an item of a list, with its dash. */
export const toYamlItem = (value: unknown): string => print([value], 'item');
