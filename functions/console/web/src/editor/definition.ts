import { asFields, asList, asText, freeName, isFields, own, renamed, withField, type Fields } from '../api/json';
import { linkId, type Graph, type GraphNode, type Link } from '../canvas/graph';
import { resolve, type Schema } from '../form/schema';
import { linksOf, withLink, withNames, withoutLinks } from './edges';

/** What a workflow's YAML says, which may be wrong in any way. Each change returns a new value, for the text to be patched to. */
export class Definition {
  readonly nodes: Fields;

  constructor(
    readonly value: Fields,
    private readonly root: Schema,
    /** Ports that only the server knows, such as those of a template's router. */
    private readonly knownPorts: Record<string, string[]> = {},
  ) {
    this.nodes = asFields(value.nodes);
  }

  node(id: string): Fields {
    return asFields(own(this.nodes, id));
  }

  schemaOf(node: Fields): Schema {
    return resolve(this.root, this.root.definitions?.node ?? {}, node);
  }

  typeOf(node: Fields): string {
    return node.template === undefined ? (this.schemaOf(node).title ?? 'unknown') : 'template';
  }

  portsOf(id: string, node = this.node(id)): string[] {
    const ports = this.schemaOf(node)['x-ports'] ?? own(this.knownPorts, id) ?? ['out', 'error'];
    const named = ports.flatMap((port) => {
      const [list = '', key] = port.split('[].');
      const byKeyword = list === 'conditions' ? Object.keys(asFields(node.keywords)) : [];
      return key ? [...byKeyword, ...asList(node[list]).map((item) => asText(asFields(item)[key]))] : [port];
    });
    return [...new Set(named)].filter(Boolean);
  }

  private portOf({ from, port }: Link): string {
    const [node, ports] = [this.node(from), this.portsOf(from)];
    // A fan-out takes all its routes as one port.
    return !port || (node.routing_mode === 'parallel_fanout' && port !== 'error') ? (ports[0] ?? 'out') : port;
  }

  /** The links between nodes that exist. */
  links(): Link[] {
    const targets = Object.keys(this.nodes).flatMap((from) =>
      asList(this.node(from).conditions)
        .map(asFields)
        .map(({ name, target }) => ({ from, port: asText(name), to: asText(target) })),
    );
    const written = [...targets, ...asList(this.value.edges).flatMap(linksOf)].filter(({ from, to }) =>
      [from, to].every((id) => Object.hasOwn(this.nodes, id)),
    );
    return [...new Map(written.map((link) => ({ ...link, port: this.portOf(link) })).map((link) => [linkId(link), link])).values()];
  }

  graph(): Graph {
    const edges = this.links();
    const leaving = Map.groupBy(edges, (edge) => edge.from);
    const nodes = Object.keys(this.nodes).map((id): GraphNode => {
      const node = this.node(id);
      const ports = new Set([...this.portsOf(id), ...(leaving.get(id) ?? []).map((edge) => edge.port)]);
      return { id, type: this.typeOf(node), ports: [...ports], detail: detailOf(node) };
    });
    return { nodes, edges };
  }

  freeId(type: string): string {
    return freeName(type, this.nodes);
  }

  add(id: string, node: Fields): Fields {
    return { ...this.value, nodes: { ...this.nodes, [id]: node } };
  }

  /** Replaces a node's settings. Its edges stay with a route or an action that is renamed or moved. */
  set(id: string, node: Fields): Fields {
    const [before, after] = [this.portsOf(id), this.portsOf(id, node)];
    const [gone, fresh] = [before.filter((port) => !after.includes(port)), after.filter((port) => !before.includes(port))];
    const value = this.add(id, node);
    if (node.routing_mode !== this.node(id).routing_mode || node.type !== this.node(id).type) return value;
    if (gone.length === 1 && fresh.length === 1) {
      const [from, to] = [`${id}.${gone.join()}`, `${id}.${fresh.join()}`];
      return /^[\w-]+$/.test(fresh.join()) ? withEdges(value, (edges) => withNames(edges, (name) => (name === from ? to : name))) : value;
    }
    if (before[0] === after[0] || before[0] === undefined || before[0] === 'error') return value;
    // An edge that names no port would pass to whichever route is now the first.
    const isUnsaid = (link: Link) => link.from === id && link.port === '';
    return withEdges(value, (edges) =>
      edges
        .flatMap(linksOf)
        .filter(isUnsaid)
        .reduce((sum, link) => withLink(sum, { ...link, port: before[0] ?? '' }), withoutLinks(edges, isUnsaid)),
    );
  }

  /** Renames a node, and all that names it: edges, routes' targets, references and expressions. */
  rename(from: string, to: string): Fields {
    const name = (text: string) => (text.split('.')[0] === from ? to + text.slice(from.length) : text);
    const follow = (text: string, path: string) =>
      /^(references|conditions\.target)$/.test(path) ? name(text) : text.replace(/(?<=\bupstream\.)\w+/g, name);
    const nodes = Object.entries(renamed(this.nodes, from, to)).map(([id, node]) => [id, withTexts(node, follow)]);
    return withEdges({ ...this.value, nodes: Object.fromEntries(nodes) }, (edges) => withNames(edges, name));
  }

  connect(link: Link): Fields {
    if (this.links().some((other) => linkId(other) === linkId(link))) return this.value;
    // A port with a name of its own is spelled out even if it is the first, since routes change their order.
    return { ...this.value, edges: withLink(asList(this.value.edges), { ...link, port: link.port === 'out' ? '' : link.port }) };
  }

  /** Removes nodes with their edges, and further links. */
  remove(ids: string[], links: Link[]): Fields {
    const gone = new Set(links.map(linkId));
    const goes = (link: Link) => ids.includes(link.from) || ids.includes(link.to) || gone.has(linkId({ ...link, port: this.portOf(link) }));
    const untargeted = (from: string, route: unknown) =>
      isFields(route) && goes({ from, port: asText(route.name), to: asText(route.target) }) ? withField(route, 'target', undefined) : route;
    const nodes = Object.entries(this.nodes)
      .filter(([id]) => !ids.includes(id))
      .map(([id, node]) => [
        id,
        isFields(node) && Array.isArray(node.conditions)
          ? { ...node, conditions: node.conditions.map((route: unknown) => untargeted(id, route)) }
          : node,
      ]);
    return withEdges({ ...this.value, nodes: Object.fromEntries(nodes) }, (edges) => withoutLinks(edges, goes));
  }
}

const withEdges = (value: Fields, change: (edges: unknown[]) => unknown[]): Fields =>
  Array.isArray(value.edges) ? { ...value, edges: change(value.edges) } : value;

/** Changes every text in a value. Its path has the keys that lead to it, and no indexes. */
function withTexts(value: unknown, change: (text: string, path: string) => string, path: string[] = []): unknown {
  if (Array.isArray(value)) return value.map((item: unknown) => withTexts(item, change, path));
  if (isFields(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withTexts(item, change, [...path, key])]));
  return typeof value === 'string' ? change(value, path.join('.')) : value;
}

/** The setting that says most about a node. */
function detailOf(node: Fields): string {
  const [model, tool] = [asFields(node.model), asFields(node.tool)];
  const candidates = [node.name, node.template, node.agent, node.model, model.model_id, node.tool, tool.tool, node.workflow];
  return candidates.map(asText).find(Boolean) ?? '';
}
