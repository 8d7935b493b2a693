import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useMemo, useState } from 'react';
import { asFields, type Fields } from '../api/json';
import { drawingQuery } from '../api/queries';
import { graphOfDrawing, type Graph } from '../canvas/graph';
import type { Schema } from '../form/schema';
import { read } from '../yaml/read';
import { Definition } from './definition';
import { useSettled } from '../ui/useSettled';
import type { Work } from './useWork';

export interface Drawn {
  definition: Definition;
  graph: Graph;
  /** Why the canvas and the forms cannot change it. */
  locked?: 'mistake' | 'agent file';
}

/** Reads the text. While it has a mistake, what it last said stays on the canvas. */
export function useDefinition({ source, saved, unsaved }: Work, schema: Schema): Drawn {
  const reading = useMemo(() => read(source.text), [source.text]);
  const [lastRead, setLastRead] = useState(reading);
  if (!reading.error && reading !== lastRead) setLastRead(reading);
  const value: Fields = useMemo(() => asFields((reading.error ? lastRead : reading).value), [reading, lastRead]);
  const isAgentFile = !('nodes' in value) && ['type', 'model', 'system_prompt', 'agent_config'].some((key) => key in value);

  // Only the server can say what an agent file or a template stands for.
  const settled = useSettled(source);
  const drawing = useQuery({
    ...drawingQuery(saved && !unsaved ? saved : settled),
    enabled: isAgentFile || Object.values(asFields(value.nodes)).some((node) => 'template' in asFields(node)),
    placeholderData: keepPreviousData,
  }).data;

  return useMemo(() => {
    const ports = Object.fromEntries((drawing?.nodes ?? []).map((node) => [node.id, node.ports ?? []]));
    const definition = new Definition(value, schema, ports);
    const graph = isAgentFile && drawing ? graphOfDrawing(drawing) : definition.graph();
    return { definition, graph, locked: reading.error ? 'mistake' : isAgentFile ? 'agent file' : undefined };
  }, [value, schema, drawing, isAgentFile, reading.error]);
}
