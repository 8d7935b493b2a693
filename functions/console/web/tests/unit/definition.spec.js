import { expect, test } from '@playwright/test';
import { execFileSync } from 'node:child_process';
import { linkId } from '../../src/canvas/graph';
import { curlLine } from '../../src/editor/curl';
import { Definition } from '../../src/editor/definition';
import { linksOf, withoutLinks } from '../../src/editor/edges';

const router = { title: 'router', 'x-ports': ['conditions[].name', 'error'] };
const schema = { definitions: { node: { allOf: [{ if: { required: ['conditions'] }, then: router }] } } };
const route = { conditions: [{ name: 'yes', target: 'b' }, { name: 'no' }] };
const definitionOf = (edges, nodes = { a: {}, b: {}, c: {}, r: route }) => new Definition({ nodes, edges }, schema);

test('removing any one link of a chain leaves all the others', () => {
  for (const chain of [
    'a -> b',
    'a -> b.x -> c -> d',
    '[a, b.y] -> [c.z, d] -> e',
    'a -> [b, c, d] -> [e, f] -> g',
    { from: 'a', port: 'x', to: 'b' },
  ]) {
    const all = linksOf(chain).map(linkId);
    for (const gone of all) {
      const left = withoutLinks([chain], (link) => linkId(link) === gone);
      expect(left.flatMap(linksOf).map(linkId).toSorted()).toEqual(all.filter((one) => one !== gone).toSorted());
      expect(left.filter((piece) => /\.\w+\]?$/.test(piece))).toEqual([]);
    }
  }
});

test('a link goes on the end of its chain, and is not written twice', () => {
  expect(definitionOf(['a -> b']).connect({ from: 'b', port: 'out', to: 'c' }).edges).toEqual(['a -> b -> c']);
  expect(definitionOf(['a -> r']).connect({ from: 'r', port: 'no', to: 'c' }).edges).toEqual(['a -> r', 'r.no -> c']);
  expect(definitionOf([]).connect({ from: 'r', port: 'yes', to: 'b' }).edges).toEqual([]);
});

test('a node takes its edges and the targets that name it along', () => {
  const { nodes, edges } = definitionOf(['a -> b -> c -> r', { from: 'r', port: 'no', to: 'b' }]).remove(['b'], []);
  expect([Object.keys(nodes), nodes.r.conditions[0], edges]).toEqual([['a', 'c', 'r'], { name: 'yes' }, ['c -> r']]);
});

test('all that names a node follows when it is renamed, and nothing else does', () => {
  const c = { prompt: 'b {{upstream.b.output.b}} {{upstream.b2.output}}', references: ['b.text', 'b2'], mapping: { target: 'b' } };
  const { nodes, edges } = definitionOf(['b2->b.error->c', { from: 'b', port: 'out', to: 'b2' }], { b: {}, b2: {}, c, r: route }).rename(
    'b',
    'x',
  );
  expect(edges).toEqual(['b2->x.error->c', { from: 'x', port: 'out', to: 'b2' }]);
  expect(nodes.c).toEqual({
    prompt: 'b {{upstream.x.output.b}} {{upstream.b2.output}}',
    references: ['x.text', 'b2'],
    mapping: { target: 'b' },
  });
  expect(nodes.r.conditions[0].target).toBe('x');
});

test('edges follow a route that is renamed', () => {
  expect(definitionOf(['r.no -> c']).set('r', { conditions: [route.conditions[0], { name: 'other' }] }).edges).toEqual(['r.other -> c']);
});

test('an edge of the first route stays with it when the routes change places', () => {
  const moved = definitionOf(['a -> r -> c']).set('r', { conditions: route.conditions.toReversed() });
  expect(new Definition(moved, schema).links().map(linkId)).toContain('r.yes -> c');
});

test('a shell takes the body of the curl line as data', () => {
  const body = { input: { "it's": "$(echo no) `echo no` '; echo no; '" } };
  const printed = execFileSync('sh', ['-c', `curl() { printf %s "$5"; }; ${curlLine('address', body)}`], { encoding: 'utf8' });
  expect(JSON.parse(printed)).toEqual(body);
});
