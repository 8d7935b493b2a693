import { Handle, Position, type Node, type NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { equal } from '../api/json';
import { plural, words } from '../ui/format';
import { StatusIcon } from '../ui/Status';
import { leadsBack, type GraphNode } from './graph';
import { lowerPorts, namesPorts, portShare } from './layout';
import { NodeIcon } from './NodeIcon';

export type CardNode = Node<{ node: GraphNode }, 'card'>;

function Card({ data: { node }, isConnectable }: NodeProps<CardNode>): ReactNode {
  const { id, type, detail, status, errors, warnings } = node;
  return (
    <div className={`node ${status ?? ''} ${errors ? 'invalid' : ''}`}>
      {type !== 'input' && <Handle type="target" position={Position.Top} isConnectable={isConnectable} />}
      <div className="head">
        <NodeIcon type={type} />
        <div className="grow">
          <strong className="cut">{id}</strong>
          <small className="cut muted">{detail || words(type)}</small>
        </div>
        {status && <StatusIcon status={status} />}
      </div>
      {errors ? (
        <span className="pin bad" title={plural(errors, 'error')}>
          {errors}
        </span>
      ) : warnings ? (
        <span className="pin warn" title={plural(warnings, 'warning')}>
          {warnings}
        </span>
      ) : null}
      {namesPorts(node) && (
        <div className="ports">
          {lowerPorts(node).map((port) => (
            <span key={port} className="cut">
              {port}
            </span>
          ))}
        </div>
      )}
      {node.ports.map((port) => (
        <Handle
          key={port}
          id={port}
          title={port}
          type="source"
          position={leadsBack(node, port) ? Position.Top : Position.Bottom}
          isConnectable={isConnectable}
          style={{ left: `${portShare(node, port) * 100}%` }}
        />
      ))}
    </div>
  );
}

// An event of a run makes all nodes anew, and changes one.
export const NodeCard = memo(Card, (a, b) => equal(a.data, b.data) && a.isConnectable === b.isConnectable);
