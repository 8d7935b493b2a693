import { createContext, use } from 'react';
import type { Api, Role } from './types';

export const SessionContext = createContext<Api['Me'] | null>(null);

export function useMe(): Api['Me'] {
  const me = use(SessionContext);
  if (!me) throw new Error('nobody is signed in');
  return me;
}

/** The highest first. */
export const roles: Role[] = ['owner', 'admin', 'editor', 'runner', 'approver', 'viewer'];

const lowestRole = { administer: 'admin', edit: 'editor', run: 'runner', takePart: 'approver' } as const;

export type Ability = keyof typeof lowestRole;

export const may = (me: Api['Me'], ability: Ability): boolean => roles.indexOf(me.role) <= roles.indexOf(lowestRole[ability]);

/** Only hides what would be refused: the server decides. */
export const useMay = (ability: Ability): boolean => may(useMe(), ability);
