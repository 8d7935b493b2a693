import {
  Blocks,
  Bot,
  Layers,
  LogIn,
  LogOut,
  RefreshCw,
  Repeat,
  Scale,
  Shuffle,
  Split,
  UserCheck,
  Workflow,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { own } from '../api/json';

/** Each type's icon and colour, in the order of the palette. */
export const looks: Record<string, [LucideIcon, string]> = {
  input: [LogIn, 'edge'],
  agent: [Bot, 'model'],
  agent_loop: [RefreshCw, 'model'],
  tool: [Wrench, 'work'],
  transform: [Shuffle, 'work'],
  router: [Split, 'flow'],
  evaluator: [Scale, 'gate'],
  approval: [UserCheck, 'gate'],
  retry: [Repeat, 'flow'],
  map: [Layers, 'flow'],
  subflow: [Workflow, 'flow'],
  output: [LogOut, 'edge'],
};

export function NodeIcon({ type }: { type: string }): ReactNode {
  const [Icon, family] = own(looks, type) ?? [Blocks, 'model'];
  return (
    <span className={`node-icon ${family}`}>
      <Icon />
    </span>
  );
}
