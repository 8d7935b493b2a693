import { equal } from '../api/json';

/** Says which item of the new list each of the old one has become, if any. The indexes rise. */
export function align(before: unknown[], after: unknown[]): (number | undefined)[] {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && equal(before[head], after[head])) head++;
  while (tail < most - head && equal(before.at(-tail - 1), after.at(-tail - 1))) tail++;
  const [beforeEnd, afterEnd] = [before.length - tail, after.length - tail];
  let next = head;
  return before.map((item, i) => {
    if (i < head) return i;
    if (i >= beforeEnd) return i - beforeEnd + afterEnd;
    // In between, an item that is still there stays itself. Any other becomes the next new one, if there is such.
    const found = after.findIndex((candidate, j) => j >= next && j < afterEnd && equal(candidate, item));
    const nextIsNew = next < afterEnd && !before.slice(i + 1, beforeEnd).some((later) => equal(later, after[next]));
    if (found < 0 && !nextIsNew) return undefined;
    next = Math.max(found, next) + 1;
    return next - 1;
  });
}

/** If the new list has the same items, says where each was in the old one. */
export function permutation(before: unknown[], after: unknown[]): number[] | undefined {
  const sources: number[] = [];
  for (const item of after) sources.push(before.findIndex((old, i) => !sources.includes(i) && equal(old, item)));
  return before.length === after.length && !sources.includes(-1) ? sources : undefined;
}
