import type { Api } from '../api/types';
import type { AnyStatus } from '../ui/Status';

export interface GraphNode {
  id: string;
  type: string;
  /** The default first. */
  ports: string[];
  /** A line under its id, such as its model. */
  detail?: string;
  status?: AnyStatus;
  /** The findings that are pinned to it. */
  errors?: number;
  warnings?: number;
}

export type Link = Api['DrawnEdge'];

export interface GraphEdge extends Link {
  /** In a run: whether it was followed, and whether its target is at work now. */
  state?: 'untaken' | 'taken' | 'flowing';
}

export interface Graph {
  nodes: GraphNode[];
  edges: GraphEdge[];
}

export interface Point {
  x: number;
  y: number;
}

export type Positions = Record<string, Point>;

export const linkId = ({ from, port, to }: Link): string => `${from}.${port} -> ${to}`;

export const leadsBack = (node: GraphNode | undefined, port: string): boolean => node?.type === 'retry' && port === 'again';

/** A version's graph. Ports that no edge leaves are left out, since none can be added. */
export function graphOfDrawing(drawing: Api['Drawing']): Graph {
  const edges = drawing.edges ?? [];
  const wired = new Set(edges.map(({ from, port }) => `${from}.${port}`));
  const nodes = (drawing.nodes ?? []).map(({ id, type, name, ports }) => ({
    id,
    type,
    detail: name,
    ports: (ports ?? []).filter((port) => wired.has(`${id}.${port}`)),
  }));
  return { nodes, edges };
}
