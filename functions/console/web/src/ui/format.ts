const cents = new Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' });
const fractions = new Intl.NumberFormat('en-US', {
  style: 'currency',
  currency: 'USD',
  minimumSignificantDigits: 2,
  maximumSignificantDigits: 3,
});

/** A model call may cost a small part of a cent. */
export const dollars = (usd: number): string => (usd > 0 && usd < 0.1 ? fractions : cents).format(usd);

export const count = (n: number): string => n.toLocaleString('en-US');

export const plural = (n: number, noun: string): string => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;

export function duration(milliseconds: number): string {
  const seconds = Math.max(milliseconds, 0) / 1000;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
  if (seconds < 86_400) return `${Math.floor(seconds / 3600)} h ${Math.floor((seconds / 60) % 60)} min`;
  return `${Math.floor(seconds / 86_400)} d ${Math.floor((seconds / 3600) % 24)} h`;
}

/** How long something took, or '' if it has not ended. */
export const took = (from?: string, to?: string): string => (from && to ? duration(Date.parse(to) - Date.parse(from)) : '');

export const size = (bytes: number): string =>
  bytes < 1024 ? `${bytes} B` : bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Turns a key such as max_cost_usd into a label. */
export const words = (key: string): string =>
  capitalized(
    key
      .replaceAll('_', ' ')
      .replace(/\b(usd|url|mcp|http|id|ttl|smtp|tls|api|oidc)(s?)\b/g, (_, short: string, s: string) => short.toUpperCase() + s),
  );

/** Shows control characters as escapes, so that no text can reorder or hide what an approver reads. */
export const visible = (text: string): string =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
