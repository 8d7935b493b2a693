import type { Api, Source } from '../api/types';
import type { Positions } from '../canvas/graph';
import type { Example } from '../run/StartDialog';

/** What the browser keeps of the work on one workflow. */
export interface Draft {
  /** Left out while it is what was saved. */
  source?: Source;
  /** The version that the work began from. */
  version?: number;
  positions?: Positions;
  chat?: Api['ChatTurn'][];
  example?: Example;
}

/** What a draft is of: a saved workflow by its name, or one that was never saved by an id. */
export interface Target {
  kind: 'workflows' | 'drafts';
  name: string;
}

export const pathOf = ({ kind, name }: Target): string => `/${kind}/${encodeURIComponent(name)}`;

export const blankSource: Source = {
  text: 'name: my-workflow\ndefaults: {timeout_seconds: 60, on_fail: fail}\nlimits: {max_cost_usd: 1}\nnodes: {}\nedges: []\n',
  files: {},
};

/** One person's drafts. Stacks behind one host, and people at one browser, each have their own. */
export class Drafts {
  private readonly prefix: string;

  constructor(me: Api['Me']) {
    this.prefix = `agentforge:draft:${JSON.stringify([document.baseURI, me.workspace, me.name])}:`;
  }

  get({ kind, name }: Target): Draft {
    try {
      return JSON.parse(localStorage.getItem(`${this.prefix}${kind}/${name}`) ?? '{}') as Draft;
    } catch {
      return {};
    }
  }

  /** Throws if the browser has no room. */
  set({ kind, name }: Target, draft: Draft): void {
    localStorage.setItem(`${this.prefix}${kind}/${name}`, JSON.stringify(draft));
  }

  remove({ kind, name }: Target): void {
    localStorage.removeItem(`${this.prefix}${kind}/${name}`);
  }

  /** Starts a workflow that has no name on the server yet. */
  begin(draft?: Draft): Target {
    const target: Target = { kind: 'drafts', name: crypto.randomUUID().slice(0, 8) };
    if (draft) this.set(target, draft);
    return target;
  }

  neverSaved(): [Target, Source][] {
    const start = `${this.prefix}drafts/`;
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(start))
      .flatMap((key): [Target, Source][] => {
        const target: Target = { kind: 'drafts', name: key.slice(start.length) };
        const { source } = this.get(target);
        return source ? [[target, source]] : [];
      });
  }
}
