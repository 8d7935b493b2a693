import type { ReactNode } from 'react';
import { draggedType } from '../canvas/Canvas';
import { NodeIcon, looks } from '../canvas/NodeIcon';
import type { Schema } from '../form/schema';
import { words } from '../ui/format';

export function Palette({ schema, disabled, onAdd }: { schema: Schema; disabled: boolean; onAdd: (type: string) => void }): ReactNode {
  const definitions = schema.definitions ?? {};
  const types = Object.keys(definitions).flatMap((name) => (name.startsWith('node.') ? [name.slice('node.'.length)] : []));
  return (
    <div className="palette" role="group" aria-label="Add a node">
      {[...new Set([...Object.keys(looks), ...types, 'template'])].map((type) => (
        <button
          key={type}
          type="button"
          draggable={!disabled}
          disabled={disabled}
          title={(definitions[`node.${type}`] ?? definitions.template_node)?.description}
          onClick={() => onAdd(type)}
          onDragStart={(event) => event.dataTransfer.setData(draggedType, type)}
        >
          <NodeIcon type={type} />
          <span>{words(type)}</span>
        </button>
      ))}
    </div>
  );
}
