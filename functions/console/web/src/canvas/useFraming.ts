import { useReactFlow, type Rect } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef, type RefObject } from 'react';
import type { Layout } from './layout';

const margin = 32;
const readableZoom = 0.72;
/** Down to this zoom a graph is shown whole. */
const smallestZoom = 0.5;
const fewNodes = 12;

export const wholeGraph = { maxZoom: 1, padding: `${margin}px` } as const;

/** Moves the view, so that what matters is in it. Returns what frames the graph for a first look. */
export function useFraming(
  frame: RefObject<HTMLElement | null>,
  boxes: Map<string, Rect>,
  follow: string | undefined,
  layout: Layout | undefined,
): () => void {
  const flow = useReactFlow();

  const keepInView = (duration: number) => {
    const [box, view] = [boxes.get(follow ?? ''), frame.current?.getBoundingClientRect()];
    if (!box || !view) return;
    const middle = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
    const { x, y } = flow.flowToScreenPosition(middle);
    if (x < view.left || x > view.right || y < view.top || y > view.bottom)
      void flow.setCenter(middle.x, middle.y, { zoom: flow.getZoom(), duration });
  };

  const frameGraph = async () => {
    const [first] = [...boxes.values()].toSorted((a, b) => a.y - b.y);
    if (!first) return;
    await flow.fitView(wholeGraph);
    if (flow.getZoom() >= smallestZoom || !frame.current) return;
    // A graph that is too large to be read whole is shown from its start.
    const [whole, room] = [flow.getNodesBounds([...boxes.keys()]), frame.current.clientWidth];
    const centred = whole.width * readableZoom <= room ? whole : first;
    const x = room / 2 - (centred.x + centred.width / 2) * readableZoom;
    await flow.setViewport({ zoom: readableZoom, x, y: margin - first.y * readableZoom });
    keepInView(0);
  };

  const onFollow = useEffectEvent(() => keepInView(300));
  useEffect(() => onFollow(), [follow]);

  // A new layout may leave nothing where the view was. After a small change to a large graph, the view stays.
  const count = layout ? boxes.size : 0;
  const countRef = useRef(count);
  const onLayout = useEffectEvent(() => void frameGraph());
  useEffect(() => {
    const change = Math.abs(count - countRef.current);
    countRef.current = count;
    if (layout && (count < fewNodes || change > 1)) onLayout();
  }, [layout, count]);

  // A pane that opens beside the canvas leaves the middle in the middle.
  useEffect(() => {
    let width = frame.current?.clientWidth ?? 0;
    const observer = new ResizeObserver(([entry]) => {
      const [viewport, now] = [flow.getViewport(), entry?.target.clientWidth ?? width];
      if (now !== width) void flow.setViewport({ ...viewport, x: viewport.x + (now - width) / 2 });
      width = now;
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [flow, frame]);

  return () => void frameGraph();
}
