import { BaseEdge, getSmoothStepPath, type Edge, type EdgeProps } from '@xyflow/react';
import type { ReactNode } from 'react';
import type { Point } from './graph';

export type WireEdge = Edge<{ route: Point[]; backTo?: Point & { width: number; height: number } }, 'wire'>;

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

export function Wire(props: EdgeProps<WireEdge>): ReactNode {
  const { route = [], backTo } = props.data ?? {};
  const [start, end] = [
    { x: props.sourceX, y: props.sourceY },
    { x: props.targetX, y: props.targetY },
  ];
  const [body, at] = through(start, route, backTo ? -1 : 1);
  let path = body + bend(at, end);
  if (backTo) {
    // A loop's edge comes in from the side, so that it is not taken for a way forward.
    const side = at.x < backTo.x + backTo.width / 2 ? -1 : 1;
    const [x, y] = [backTo.x + (side < 0 ? 0 : backTo.width), backTo.y + backTo.height / 2];
    const clear = side * Math.max(side * at.x, side * x + 50);
    path = `${body}C${clear},${at.y - 40} ${clear},${y} ${x},${y}`;
  } else if (end.y < start.y) {
    [path] = getSmoothStepPath({ ...props, borderRadius: 12 });
  }
  return <BaseEdge path={path} markerEnd={props.markerEnd} />;
}
