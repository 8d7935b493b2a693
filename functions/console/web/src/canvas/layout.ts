import { Graph as Dagre, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import { leadsBack, linkId, type Graph, type GraphNode, type Point, type Positions } from './graph';

/** The ports along a node's lower edge. That of a loop is on top, where its edge goes. */
export const lowerPorts = (node: GraphNode): string[] => node.ports.filter((port) => !leadsBack(node, port));

export const namesPorts = (node: GraphNode): boolean => lowerPorts(node).some((port) => port !== 'out');

export function sizeOf(node: GraphNode): { width: number; height: number } {
  const ports = lowerPorts(node);
  const widest = Math.min(Math.max(0, ...ports.map((port) => port.length)), 14);
  return { width: Math.max(208, ports.length * (widest * 6 + 14)), height: namesPorts(node) ? 72 : 52 };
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

/** Lays a graph out from the top down. */
export function layOut({ nodes, edges }: Graph): Layout {
  const graph = new Dagre<GraphLabel, NodeLabel, EdgeLabel>({ multigraph: true });
  graph.setGraph({ nodesep: 36, edgesep: 20, ranksep: 44 });
  // The prefix keeps an id such as constructor from meeting the library's own keys.
  for (const node of nodes) graph.setNode(`:${node.id}`, sizeOf(node));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const drawn = edges
    .filter(({ from, to }) => from !== to)
    .map((edge) => {
      const [back, label] = [leadsBack(byId.get(edge.from), edge.port), {} as EdgeLabel];
      // The main path is kept straight, and a loop's edge bends round it.
      label.weight = back ? 1 : byId.get(edge.from)?.ports[0] === edge.port ? 4 : 2;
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
