import createClient from 'openapi-fetch';
import { isFields, mayLoseDigits, parseExact } from './json';
import type { paths } from './schema';
import type { Api, Finding, Source } from './types';

/** The server's address, with whatever prefix a gateway adds, and no last slash. */
export const serverUrl = new URL('..', document.baseURI).href.slice(0, -1);

export class Problem extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    detail: string,
    readonly findings: Finding[] = [],
  ) {
    super(detail);
  }

  /** Whether the same request may work later. */
  get passes(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const findingsOf = (error: unknown): Finding[] => (error instanceof Problem ? error.findings : []);

let csrfToken = '';

const workspaceKey = 'agentforge:workspace';

/** Keeps what later requests, and the next sign-in, need of a session. */
export function remember(me: Api['Me']): Api['Me'] {
  csrfToken = me.csrf_token ?? '';
  localStorage.setItem(workspaceKey, me.workspace);
  return me;
}

const bodies = new WeakMap<Response, string>();

async function send(request: Request): Promise<Response> {
  request.headers.set('Agentforge-CSRF', csrfToken);
  try {
    const response = await fetch(request);
    bodies.set(response, await response.clone().text());
    return response;
  } catch (error) {
    throw request.signal.aborted ? error : new Problem(0, 'unreachable', 'the server cannot be reached');
  }
}

export const api = createClient<paths>({ baseUrl: serverUrl, fetch: send });

/** Leaves for the server's sign-in page, which leads to `next`: by default, back here. */
export function signIn(next = location.href.slice(serverUrl.length + 1)): void {
  const query = new URLSearchParams({ next, workspace: localStorage.getItem(workspaceKey) ?? 'default' });
  location.assign(`${serverUrl}/sign-in?${query.toString()}`);
}

/** Returns a request's body, or throws its Problem. */
export async function ask<T>(request: Promise<{ data?: T; error?: unknown; response: Response }>): Promise<T> {
  const { data, error, response } = await request;
  if (response.ok) {
    const text = bodies.get(response) ?? '';
    return (mayLoseDigits(text) ? parseExact(text) : data) as T;
  }
  // A gateway's own errors are no problems.
  const problem: Partial<Api['Problem']> = isFields(error) ? error : {};
  if (problem.code === 'unauthorized') signIn();
  const detail = problem.detail ?? `the server answered with status ${response.status}`;
  throw new Problem(response.status, problem.code ?? 'unexpected_answer', detail, problem.findings ?? []);
}

/** The options of a request whose body is sent as it is. */
export const raw = (body: string | Blob, type: string) => ({ body: '', bodySerializer: () => body, headers: { 'Content-Type': type } });

const base64 = (text: string): string => btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));

/** What findings call the definition itself. */
export const mainFile = 'definition';

/** The options of a request whose body is a definition. */
export function bundle({ text, files }: Source) {
  const encoded = Object.fromEntries(Object.entries(files).map(([path, content]) => [path, base64(content)]));
  return raw(JSON.stringify({ name: mainFile, text: base64(text), files: encoded }), 'application/vnd.agentforge.bundle+json');
}

export interface Page<T> {
  items: T[] | null;
  next: string;
}

/** Reads every page of a list that stays short. */
export async function everything<T>(read: (query: { after: string; limit: number }) => Promise<Page<T>>): Promise<T[]> {
  const all: T[] = [];
  let after = '';
  do {
    const page = await read({ after, limit: 200 });
    all.push(...(page.items ?? []));
    after = page.next;
  } while (after);
  return all;
}
