import { asFields, asList, asText, type Fields } from '../api/json';
import type { Schema } from '../form/schema';
import type { Definition } from './definition';

// What the editor knows of each node type beyond its schema. A type that is not here still gets a form.

/** What a node from the palette starts with, beside its type. */
const starters: Record<string, Fields> = {
  router: {
    conditions: [
      { name: 'first', expression: 'false' },
      { name: 'otherwise', expression: 'true' },
    ],
  },
  retry: { max_retries: 2 },
  map: { items: '{{input.items}}', node: { type: 'agent' } },
};

export const starterOf = (type: string): Fields => (type === 'template' ? { template: '' } : { type, ...starters[type] });

const featured: Record<string, (node: Fields) => string[]> = {
  input: () => ['schema', 'trust'],
  output: () => ['mapping'],
  transform: (node) => (node.function ? [] : node.mapping ? ['mapping'] : ['mapping', 'function']),
  agent: (node) => ['model', 'system_prompt', 'prompt', 'tools', 'output_schema', ...(node.model ? [] : ['agent'])],
  agent_loop: () => ['model', 'system_prompt', 'goal', 'tools', 'max_iterations'],
  tool: () => ['tool', 'input_mapping', 'output_mapping'],
  router: (node) => ['routing_mode', 'conditions', ...(node.routing_mode === 'llm_based' ? ['model', 'prompt'] : [])],
  evaluator: ({ evaluation_mode: mode }) => [
    'evaluation_mode',
    ...(mode === 'llm_judge'
      ? ['model', 'criteria', 'passing_threshold']
      : mode === 'custom_function'
        ? ['function', 'passing_threshold']
        : ['schema']),
  ],
  approval: (node) => [
    'approval_mode',
    'actions',
    'approvers',
    'notification',
    ...(node.approval_mode === 'provide_input' ? ['schema'] : []),
  ],
  retry: () => [],
  map: () => ['max_concurrency', 'on_item_error'],
  subflow: () => ['input_mapping'],
  'AgentForge workflow': () => ['description', 'limits', 'triggers'],
};

export function featuredKeys(schema: Schema, value: Fields): string[] | undefined {
  if (schema.properties?.max_node_executions) return ['max_cost_usd'];
  return schema.required?.includes('template') ? ['params', 'input_mapping'] : featured[schema.title ?? '']?.(value);
}

const fixedOutputs: Record<string, string[]> = {
  agent: ['text'],
  agent_loop: ['text', 'stopped'],
  router: ['route', 'reason'],
  evaluator: ['score', 'passed', 'reasoning', 'value'],
  approval: ['decision', 'actor', 'comment', 'input', 'value'],
  retry: ['count'],
  map: ['items', 'errors'],
};

/** What a node's expressions may read: the input, and the outputs of the nodes before it. */
export function referencesOf(definition: Definition, id: string): string[] {
  const sources = Map.groupBy(definition.links(), (link) => link.to);
  const before = new Set([id]);
  for (const later of before) for (const { from } of sources.get(later) ?? []) before.add(from);
  const inputs = Object.keys(definition.nodes).filter((one) => definition.typeOf(definition.node(one)) === 'input');
  const paths = [...new Set([...inputs, ...before])]
    .filter((one) => one !== id)
    .flatMap((one) => {
      const [node, root] = [definition.node(one), inputs.includes(one) ? 'input' : `upstream.${one}.output`];
      const schema = asFields(inputs.includes(one) ? node.schema : node.output_schema);
      const declared = Array.isArray(node.outputs) ? asList(node.outputs).map((output) => asText(asFields(output).name)) : [];
      const named = [schema.properties, node.mapping, node.output_mapping, node.outputs]
        .flatMap((fields) => Object.keys(asFields(fields)))
        .concat(declared);
      return [...(named.length > 0 ? named : (fixedOutputs[definition.typeOf(node)] ?? [])).map((field) => `${root}.${field}`), root];
    });
  return [...new Set([...paths, 'execution.cost_usd'])];
}
