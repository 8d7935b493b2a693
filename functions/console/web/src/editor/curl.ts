import { blankOf, formOf, propertiesOf, takes, type Schema } from '../form/schema';

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** A value of the right shape, to be filled in. */
export function sampleOf(root: Schema, schema: Schema = root, depth = 0): unknown {
  const form = formOf(root, schema, undefined);
  if (form.default !== undefined) return form.default;
  if (!takes(form, {}) && (depth > 0 || form.type)) return form.minimum ?? (blankOf(form) === '' ? '...' : blankOf(form));
  const wanted = depth > 8 ? [] : propertiesOf(form).filter(([key]) => !form.required?.length || form.required.includes(key));
  return Object.fromEntries(wanted.map(([key, inner]) => [key, sampleOf(root, inner, depth + 1)]));
}

/** A command for a POSIX shell. Whatever the body holds stays data. */
export const curlLine = (url: string, body: unknown): string =>
  [`curl ${quoted(url)}`, '-H "Authorization: Bearer $AGENTFORGE_API_KEY"', `-d ${quoted(JSON.stringify(body))}`].join(' \\\n  ');
