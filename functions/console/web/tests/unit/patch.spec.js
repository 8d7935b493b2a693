import { expect, test } from '@playwright/test';
import { readFileSync, readdirSync } from 'node:fs';

import { parseExact } from '../../src/api/json';
import { patch } from '../../src/yaml/patch';
import { read } from '../../src/yaml/read';

const valueOf = (text) => parseExact(JSON.stringify(read(text).value));

function changed(text, change) {
  const value = valueOf(text);
  change(value);
  return patch(text, value);
}

const cases = {
  'a value keeps the comment beside it': ['a: 1   # one\nb: 2\n', (v) => (v.a = 'x'), 'a: x   # one\nb: 2\n'],
  'a text that grows lines keeps it too': ['a: x # one\nb: 2\n', (v) => (v.a = 'p\nq'), 'a: |- # one\n  p\n  q\nb: 2\n'],
  'and one that loses them': ['a: | # one\n  p\n  q\n\n# two\nb: 2\n', (v) => (v.a = 'p'), 'a: p # one\n\n# two\nb: 2\n'],
  'a key is added before the comments that follow': [
    'n:\n  a: 1\n\n# next\nm: 2\n',
    (v) => (v.n.b = { c: ['d'] }),
    'n:\n  a: 1\n  b:\n    c: [d]\n\n# next\nm: 2\n',
  ],
  'braces stay braces': ['n: {a: 1, b: 2} # c\n', (v) => (v.n = { a: 1, b: 2, c: 'x, y' }), 'n: {a: 1, b: 2, c: "x, y"} # c\n'],
  'the last key in braces goes with its comma': ['n: {a: 1, b: 2}\n', (v) => delete v.n.b, 'n: {a: 1}\n'],
  'a renamed key keeps its place and its comments': [
    'a: # one\n  x: 1 # two\nb: 2\n',
    (v) => {
      const { a, b } = v;
      delete v.a;
      delete v.b;
      Object.assign(v, { c: a, b });
    },
    'c: # one\n  x: 1 # two\nb: 2\n',
  ],
  'the first key of an item is removed': ['l:\n  - a: 1\n    b: 2\n', (v) => delete v.l[0].a, 'l:\n  - b: 2\n'],
  'items around a removed one keep their comments': [
    'l:\n  - a # 1\n  - b\n  # 2\n  - c\n',
    (v) => v.l.splice(1, 1),
    'l:\n  - a # 1\n  # 2\n  - c\n',
  ],
  'an empty collection is filled in blocks': [
    'nodes: {}\nedges: []\n',
    (v) => {
      v.nodes.a = { type: 'input' };
      v.edges.push('a -> b');
    },
    'nodes:\n  a:\n    type: input\nedges:\n  - a -> b\n',
  ],
  'an empty value is filled': ['a: # one\nb: 2\n', (v) => (v.a = { c: 1 }), 'a: # one\n  c: 1\nb: 2\n'],
  'an alias keeps its value when its anchor changes': ['a: &m x\nb: *m\n', (v) => (v.a = 'y'), 'a: y\nb: x\n'],
  'an alias stays when something else changes': ['a: &m x\nb: *m\nc: 1\n', (v) => (v.c = 2), 'a: &m x\nb: *m\nc: 2\n'],
  'a merged key is overridden': ['a: &m {x: 1, y: 1}\nb:\n  <<: *m\n', (v) => (v.b.x = 2), 'a: &m {x: 1, y: 1}\nb:\n  <<: *m\n  x: 2\n'],
  'a long number elsewhere keeps its digits': ['a: 12345678901234567891\nb: 1\n', (v) => (v.b = 2), 'a: 12345678901234567891\nb: 2\n'],
  'a text that reads as a number is quoted': ['a: x\n', (v) => (v.a = '1.0'), 'a: "1.0"\n'],
  'items that change places take their comments along': [
    'l:\n  # 1\n  - a: 1 # one\n    b: 2\n  - c # two\n',
    (v) => v.l.reverse(),
    'l:\n  - c # two\n  # 1\n  - a: 1 # one\n    b: 2\n',
  ],
  'JSON stays JSON': ['{"a": {"b": 1}}', (v) => (v.a.c = 'x'), '{"a": {"b": 1, "c":"x"}}'],
  'Windows line ends stay': ['a: 1\r\nb: 2\r\n', (v) => (v.c = { d: 1 }), 'a: 1\r\nb: 2\r\nc:\r\n  d: 1\r\n'],
};

for (const [name, [before, change, after]] of Object.entries(cases)) {
  test(name, () => expect(changed(before, change)).toBe(after));
}

test('a file with only comments keeps them', () => expect(patch('# mine', { a: 1 })).toBe('# mine\na: 1\n'));

test('a change that cannot be made is refused', () => {
  expect(() => changed('a: &m {x: 1, y: 1}\nb:\n  <<: *m\n', (v) => delete v.b.x)).toThrow(/make it there/);
  expect(() => patch('a: [', {})).toThrow(/line 1/);
});

test('random edits of every shipped file say what was meant, and touch no comment outside them', () => {
  let seed = 1;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const samples = [
    'x',
    '',
    'a: b # c',
    'two\nlines\n\n',
    ' padded ',
    '{{input.x}}',
    0.5,
    true,
    null,
    [],
    {},
    ['a', 'b'],
    { k: { l: ['m n'] } },
  ];
  const collections = (value) => (value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(collections)] : []);
  const comments = (text) => text.split('\n').filter((line) => /^ {0,2}#/.test(line));
  const files = ['../../../examples', '../../../shared/templates/builtin'].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => /(workflow|agentforge)\.yaml$/.test(name))
      .map((name) => `${folder}/${name}`),
  );
  expect(files.length).toBeGreaterThan(5);
  for (const file of files) {
    const original = readFileSync(file, 'utf8');
    expect(patch(original, valueOf(original))).toBe(original);
    let text = original;
    for (let round = 0; round < Number(process.env.ROUNDS ?? 20); round++) {
      const value = valueOf(text);
      // Deep ones only, since replacing a node rightly takes the comments inside it.
      const deep = Object.values(value).flatMap((section) => collections(section).slice(1));
      const target = deep[below(deep.length)] ?? value;
      const keys = Object.keys(target);
      const [key, sample] = [keys[below(keys.length)], structuredClone(samples[below(samples.length)])];
      const kind = key === undefined || target === value ? 0 : below(3);
      if (Array.isArray(target)) target.splice(Number(key ?? 0), kind && 1, ...(kind === 1 ? [] : [sample]));
      else if (kind === 1) delete target[key];
      else target[kind ? key : `new_${round}`] = sample;
      text = patch(text, value);
      expect(valueOf(text)).toEqual(value);
    }
    expect(comments(text), file).toEqual(comments(original));
  }
});
