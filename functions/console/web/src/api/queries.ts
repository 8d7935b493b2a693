import { queryOptions } from '@tanstack/react-query';
import type { Schema } from '../form/schema';
import { api, ask, bundle, everything } from './client';
import type { Source } from './types';

// The queries that several screens share.

const unchanging = { staleTime: Infinity, meta: { unchanging: true } };

export const workflowsQuery = queryOptions({
  queryKey: ['workflows'],
  queryFn: () => everything((query) => ask(api.GET('/workflows', { params: { query } }))),
});

export const agentsQuery = queryOptions({
  queryKey: ['agents'],
  queryFn: () => everything((query) => ask(api.GET('/agents', { params: { query } }))),
});

export const templatesQuery = queryOptions({
  queryKey: ['templates'],
  queryFn: () => everything((query) => ask(api.GET('/templates', { params: { query } }))),
});

export const secretsQuery = queryOptions({ queryKey: ['secrets'], queryFn: async () => (await ask(api.GET('/secrets'))).items ?? [] });

export const catalogueQuery = queryOptions({ queryKey: ['catalogue'], queryFn: () => ask(api.GET('/catalogue')), staleTime: 60_000 });

export const headQuery = (name: string) =>
  queryOptions({ queryKey: ['workflow', name], queryFn: () => ask(api.GET('/workflows/{name}', { params: { path: { name } } })) });

export const versionQuery = (name: string, n: number) =>
  queryOptions({
    queryKey: ['version', name, n],
    queryFn: () => ask(api.GET('/workflows/{name}/versions/{n}', { params: { path: { name, n } } })),
    ...unchanging,
  });

/** The graph of a version, which anyone may ask for, or of a text, which only editors may. */
export const drawingQuery = (of: Source | { workflow: string; version: number }) =>
  queryOptions({
    queryKey: ['drawing', 'text' in of ? of : [of.workflow, of.version]],
    queryFn: () =>
      'text' in of
        ? ask(api.POST('/graph', bundle(of)))
        : ask(api.GET('/workflows/{name}/versions/{n}/graph', { params: { path: { name: of.workflow, n: of.version } } })),
    ...('text' in of ? { gcTime: 0 } : unchanging),
  });

export const runQuery = (id: string) =>
  queryOptions({ queryKey: ['run', id], queryFn: () => ask(api.GET('/executions/{run_id}', { params: { path: { run_id: id } } })) });

export const schemaQuery = (kind: 'workflow' | 'workspace' | 'agent') =>
  queryOptions({ queryKey: ['schema', kind], queryFn: async () => (await ask(api.GET(`/schemas/${kind}`))) as Schema, ...unchanging });
