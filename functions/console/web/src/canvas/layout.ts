import { Graph as Dagre, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { leadsBack, linkId, type Graph, type GraphNode, type Point, type Positions } from './graph';

/** The ports along a node's lower edge. That of a loop is on top, where its edge goes. */
export const lowerPorts = (node: GraphNode): string[] => node.ports.filter((port) => !leadsBack(node, port));

export const namesPorts = (node: GraphNode): boolean => lowerPorts(node).some((port) => port !== 'out');

export const smallestNode = { width: 208, height: 52 };

export function sizeOf(node: GraphNode): { width: number; height: number } {
  const ports = lowerPorts(node);
  const widest = Math.min(Math.max(0, ...ports.map((port) => port.length)), 14);
  return {
    width: Math.max(smallestNode.width, ports.length * (widest * 6 + 14)),
    height: smallestNode.height + (namesPorts(node) ? 20 : 0),
  };
}

/** How far along its edge of the node a port lies, from 0 to 1. */
export function portShare(node: GraphNode, port: string): number {
  const ports = lowerPorts(node);
  return leadsBack(node, port) ? 0.88 : (ports.indexOf(port) + 0.5) / ports.length;
}

export interface Layout {
  positions: Positions;
  /** The points by which an edge gets round the nodes in its way. */
  routes: Map<string, Point[]>;
}

/** Up to so many nodes, several layouts are tried. */
const mostToCompare = 80;

/** Lays a graph out from the top down. */
export function layOut(graph: Graph): Layout {
  // Dagre knows nothing of ports, so its layouts and their mirror images are judged here.
  const alignments = graph.nodes.length <= mostToCompare ? ([undefined, 'UL', 'UR', 'DL', 'DR'] as const) : [undefined];
  const candidates = alignments.map((align) => byDagre(graph, align)).flatMap((made) => [made, mirrored(graph, made)]);
  const scored = candidates.map((candidate) => ({ candidate, score: untidiness(graph, candidate) }));
  return scored.reduce((best, next) => (next.score < best.score ? next : best)).candidate;
}

function byDagre({ nodes, edges }: Graph, align: GraphLabel['align']): Layout {
  const graph = new Dagre<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 36, edgesep: 20, ranksep: 48, align });
  // The prefix keeps an id such as constructor from meeting the library's own keys.
  for (const node of nodes) graph.setNode(`:${node.id}`, sizeOf(node));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const drawn = edges
    .filter(({ from, to }) => from !== to)
    .map((edge) => {
      const [back, label] = [leadsBack(byId.get(edge.from), edge.port), {} as EdgeLabel];
      graph.setEdge(`:${back ? edge.to : edge.from}`, `:${back ? edge.from : edge.to}`, label, linkId(edge));
      return { edge, back, label };
    });
  layout(graph);
  const corner = ({ x = 0, y = 0, width, height }: NodeLabel): Point => ({ x: x - width / 2, y: y - height / 2 });
  // Every other point lies in a row of nodes. Those between the rows would only add wiggles.
  const inRows = (points: Point[] = []) => points.slice(1, -1).filter((_, i) => i % 2 === 1);
  return {
    positions: Object.fromEntries(nodes.map(({ id }) => [id, corner(graph.node(`:${id}`))])),
    routes: new Map(drawn.map(({ edge, back, label }) => [linkId(edge), back ? inRows(label.points).reverse() : inRows(label.points)])),
  };
}

function mirrored({ nodes }: Graph, { positions, routes }: Layout): Layout {
  const flipped = ({ x, y }: Point, width = 0): Point => ({ x: -x - width, y });
  return {
    positions: Object.fromEntries(nodes.map((node) => [node.id, flipped(positions[node.id] as Point, sizeOf(node).width)])),
    routes: new Map([...routes].map(([id, route]) => [id, route.map((point) => flipped(point))])),
  };
}

/** A crossing looks as bad as so long a way sideways. */
const crossingCost = 250;

/** Adds up how far the edges run sideways, how often they cross, and how wide the whole is. */
function untidiness({ nodes, edges }: Graph, { positions, routes }: Layout): number {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const middleRow = (id: string, share: (node: GraphNode) => number): Point => {
    const [node, { x, y }] = [byId.get(id) as GraphNode, positions[id] as Point];
    return { x: x + sizeOf(node).width * share(node), y: y + sizeOf(node).height / 2 };
  };
  // Each leg goes from one row of nodes to the next.
  const legs = edges.flatMap((edge) => {
    const points = [
      middleRow(edge.from, (node) => portShare(node, edge.port)),
      ...(routes.get(linkId(edge)) ?? []),
      middleRow(edge.to, () => 0.5),
    ];
    return points.slice(1).map((point, i) => [points[i] as Point, point].toSorted((a, b) => a.y - b.y) as [Point, Point]);
  });
  let score = 0;
  for (const gap of Map.groupBy(legs, ([upper]) => Math.round(upper.y)).values()) {
    for (const [upper, lower] of gap) {
      score += Math.abs(lower.x - upper.x) + crossingCost * gap.filter(([a, b]) => a.x > upper.x && b.x < lower.x).length;
    }
  }
  const lefts = Object.values(positions).map(({ x }) => x);
  return score + (Math.max(...lefts) - Math.min(...lefts) || 0) / 2;
}
