import {
  Background,
  Controls,
  MarkerType,
  MiniMap,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type NodeHandle,
} from '@xyflow/react';
import '@xyflow/react/dist/style.css';
import { useMemo, useRef, useState, type DragEvent, type ReactNode } from 'react';
import { own } from '../api/json';
import { plural, words } from '../ui/format';
import { statuses } from '../ui/Status';
import './canvas.css';
import { leadsBack, linkId, type Graph, type GraphNode, type Link, type Point, type Positions } from './graph';
import { layOut, portShare, sizeOf, smallestNode } from './layout';
import { NodeCard, type CardNode } from './NodeCard';
import { useFraming, wholeGraph } from './useFraming';
import { Wire, type WireEdge } from './Wire';

/** The type under which a drag from the palette carries its node type. */
export const draggedType = 'application/x-agentforge-node';

/** Each change is given the places of all nodes, so that none jumps once one was placed by hand. */
export interface Editing {
  move: (positions: Positions) => void;
  add: (type: string, at: Point, positions: Positions) => void;
  connect: (link: Link) => void;
  remove: (nodes: string[], links: Link[]) => void;
}

interface CanvasProps {
  graph: Graph;
  /** Places chosen by hand. Unless every node has one, all are laid out. */
  positions?: Positions;
  selected?: string;
  onSelect: (id: string | undefined) => void;
  /** A node to be kept in view. */
  follow?: string;
  editing?: Editing;
  children?: ReactNode;
}

const nodeTypes = { card: NodeCard };
const edgeTypes = { wire: Wire };
const arrow = { type: MarkerType.ArrowClosed, color: 'context-stroke', width: 16, height: 16 };
const manyNodes = 100;

/** Saying where the handles are spares measuring them, so a node that is out of view need not be in the page. */
function handlesOf(node: GraphNode): NodeHandle[] {
  const { width, height } = sizeOf(node);
  const at = (x: number, y: number) => ({ x: x - 5, y: y - 5, width: 10, height: 10 });
  return [
    { type: 'target', position: Position.Top, ...at(width / 2, 0) },
    ...node.ports.map((id): NodeHandle => {
      const back = leadsBack(node, id);
      return { id, type: 'source', position: back ? Position.Top : Position.Bottom, ...at(width * portShare(node, id), back ? 0 : height) };
    }),
  ];
}

function spoken({ id, type, status, errors }: GraphNode): string {
  return [`${words(type)} ${id}`, status && statuses[status].label, errors && plural(errors, 'error')].filter(Boolean).join(', ');
}

function Flow({ graph, positions = {}, selected, onSelect, follow, editing, children }: CanvasProps): ReactNode {
  const flow = useReactFlow<CardNode, WireEdge>();
  const frame = useRef<HTMLDivElement>(null);
  const [dragged, setDragged] = useState<Positions>({});
  const [selectedLink, setSelectedLink] = useState<string>();
  const byHand = graph.nodes.every(({ id }) => own(positions, id));
  // Statuses and findings change often, and move nothing.
  const shape = byHand
    ? ''
    : JSON.stringify({
        nodes: graph.nodes.map(({ id, type, ports }) => ({ id, type, ports })),
        edges: graph.edges.map(({ from, port, to }) => ({ from, port, to })),
      });
  const layout = useMemo(() => (shape ? layOut(JSON.parse(shape) as Graph) : undefined), [shape]);
  const places = { ...(layout?.positions ?? positions), ...dragged };
  const boxOf = (node: GraphNode) => ({ x: 0, y: 0, ...own(places, node.id), ...sizeOf(node) });
  const byId = new Map(graph.nodes.map((node) => [node.id, node]));

  const nodes = graph.nodes.map((node): CardNode => {
    const { x, y, ...size } = boxOf(node);
    return {
      id: node.id,
      type: 'card',
      data: { node },
      position: { x, y },
      ...size,
      measured: size,
      handles: handlesOf(node),
      selected: node.id === selected,
      ariaLabel: spoken(node),
    };
  });
  const edges = graph.edges.map((edge): WireEdge => {
    const [id, target] = [linkId(edge), byId.get(edge.to)];
    const backTo = target && leadsBack(byId.get(edge.from), edge.port) ? boxOf(target) : undefined;
    const route = Object.keys(dragged).length > 0 ? [] : (layout?.routes.get(id) ?? []);
    const className = [edge.state, backTo && 'back', edge.port === 'error' && 'error'].filter(Boolean).join(' ');
    return {
      id,
      type: 'wire',
      source: edge.from,
      sourceHandle: edge.port,
      target: edge.to,
      data: { route, backTo },
      className,
      markerEnd: arrow,
      selected: id === selectedLink,
      ariaLabel: `Edge ${id}`,
    };
  });

  const frameGraph = useFraming(frame, new Map(graph.nodes.map((node) => [node.id, boxOf(node)])), follow, layout);

  const drop = (event: DragEvent) => {
    const type = event.dataTransfer.getData(draggedType);
    if (!type) return;
    event.preventDefault();
    const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    editing?.add(type, { x: x - smallestNode.width / 2, y: y - smallestNode.height / 2 }, places);
  };

  return (
    <div
      ref={frame}
      className={`canvas ${editing ? 'editable' : ''}`}
      onDrop={drop}
      // The library would listen on the whole page, where a Backspace is meant for a field.
      onKeyDown={(event) => {
        if (event.key !== 'Delete' && event.key !== 'Backspace') return;
        editing?.remove(
          selected === undefined ? [] : [selected],
          graph.edges.filter((edge) => linkId(edge) === selectedLink),
        );
      }}
      onDragOver={(event) => {
        if (editing) event.preventDefault();
      }}
    >
      <ReactFlow
        aria-label="Canvas"
        nodes={nodes}
        edges={edges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        minZoom={0.05}
        maxZoom={1.5}
        onlyRenderVisibleElements={nodes.length > manyNodes}
        proOptions={{ hideAttribution: true }}
        nodesDraggable={Boolean(editing)}
        nodesConnectable={Boolean(editing)}
        edgesFocusable={Boolean(editing)}
        connectionRadius={40}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        onInit={frameGraph}
        onNodesChange={(changes) => {
          const selections = changes.getByType('select');
          if (selections.length > 0) onSelect(selections.find((change) => change.selected)?.id);
          for (const { id, position, dragging } of changes.getByType('position')) {
            const moved = position ? { [id]: position } : dragged;
            setDragged(dragging ? moved : {});
            if (!dragging) editing?.move({ ...places, ...moved });
          }
        }}
        onEdgesChange={(changes) => {
          const selections = changes.getByType('select');
          if (selections.length > 0) setSelectedLink(selections.find((change) => change.selected)?.id);
        }}
        onConnect={({ source, sourceHandle, target }) => editing?.connect({ from: source, port: sourceHandle ?? '', to: target })}
        isValidConnection={({ source, target }) => source !== target}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={wholeGraph} />
        {nodes.length > 12 && nodes.length <= manyNodes && <MiniMap pannable zoomable style={{ width: 110, height: 150 }} />}
      </ReactFlow>
      {children}
    </div>
  );
}

export function Canvas(props: CanvasProps): ReactNode {
  return (
    <ReactFlowProvider>
      <Flow {...props} />
    </ReactFlowProvider>
  );
}
