import { BaseEdge, getSmoothStepPath, type Edge, type EdgeProps, type Rect } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { Point } from './graph';

export type WireEdge = Edge<{ route: Point[]; backTo?: Rect }, 'wire'>;

/** Half the height of a row of nodes, along which an edge runs straight. */
const halfRow = 30;

/** Runs through the rows at the route's points, bending only between them. */
function through(start: Point, route: Point[], direction: 1 | -1): [path: string, end: Point] {
  let [path, at] = [`M${start.x},${start.y}`, start];
  for (const { x, y } of route) {
    path += bend(at, { x, y: y - halfRow * direction });
    at = { x, y: y + halfRow * direction };
    path += `V${at.y}`;
  }
  return [path, at];
}

const bend = (from: Point, to: Point): string => `C${from.x},${(from.y + to.y) / 2} ${to.x},${(from.y + to.y) / 2} ${to.x},${to.y}`;

/** A loop's edge comes in from the side, or at a lower corner, so that it is not taken for a way forward. */
function backInto(box: Rect, from: Point): string {
  const side = from.x < box.x + box.width / 2 ? -1 : 1;
  const [x, y] = [box.x + (side < 0 ? 0 : box.width), box.y + box.height / 2];
  const isBeside = side * (from.x - x) > 16;
  return isBeside ? `Q${from.x},${y} ${x},${y}` : bend(from, { x: x - side * 14, y: box.y + box.height });
}

export function Wire(props: EdgeProps<WireEdge>): ReactNode {
  const { route = [], backTo } = props.data ?? {};
  const [start, end] = [
    { x: props.sourceX, y: props.sourceY },
    { x: props.targetX, y: props.targetY },
  ];
  const [body, at] = through(start, route, backTo ? -1 : 1);
  let path = body + bend(at, end);
  if (backTo) {
    path = body + backInto(backTo, at);
  } else if (end.y < start.y) {
    [path] = getSmoothStepPath({ ...props, borderRadius: 12 });
  }
  return <BaseEdge path={path} markerEnd={props.markerEnd} />;
}
