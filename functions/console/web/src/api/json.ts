declare global {
  interface JSON {
    rawJSON?: (text: string) => object;
    isRawJSON?: (value: unknown) => boolean;
  }
}

export type Fields = Record<string, unknown>;

/** Whether it is a number that is kept as its digits. */
export const isExact = (value: unknown): boolean => JSON.isRawJSON?.(value) ?? false;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isExact(value);
}

export const asFields = (value: unknown): Fields => (isFields(value) ? value : {});
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? (value as unknown[]) : []);
export const isScalar = (value: unknown): value is string | number | boolean => ['string', 'number', 'boolean'].includes(typeof value);
export const asText = (value: unknown): string => (isScalar(value) ? String(value) : '');

/** Reads a key that a user chose, which may be called constructor. */
export const own = <T>(fields: Record<string, T> | undefined, key: string): T | undefined =>
  fields && Object.hasOwn(fields, key) ? fields[key] : undefined;

/** Returns the fields with one set, in its old place, or removed by undefined. */
export function withField<T>(fields: Record<string, T>, key: string, value: NoInfer<T> | undefined): Record<string, T> {
  return value === undefined ? Object.fromEntries(Object.entries(fields).filter(([name]) => name !== key)) : { ...fields, [key]: value };
}

export const renamed = <T>(fields: Record<string, T>, from: string, to: string): Record<string, T> =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key === from ? to : key, value]));

/** Returns the name, or else the first of name_2, name_3 and so on that is not taken. */
export function freeName(name: string, taken: Fields): string {
  let free = name;
  for (let n = 2; Object.hasOwn(taken, free); n++) free = `${name}_${n}`;
  return free;
}

export function equal(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => equal(item, b[i]));
  if (isExact(a) && isExact(b)) return JSON.stringify(a) === JSON.stringify(b);
  if (!isFields(a) || !isFields(b)) return Object.is(a, b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

/** Whether JSON may have a number that a double cannot hold. */
export const mayLoseDigits = (text: string): boolean => /[\d.]{16}/.test(text);

/** Keeps long numbers digit for digit, so that an approver sees, and sends back, the id that was meant. */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = context?.source ?? '';
    return typeof value === 'number' && mayLoseDigits(source) && String(value) !== source ? (JSON.rawJSON?.(source) ?? value) : value;
  });
}
