import { queryOptions, useQuery } from '@tanstack/react-query';
import { use } from 'react';
import { api, ask } from '../api/client';
import { agentsQuery, catalogueQuery, secretsQuery, templatesQuery, workflowsQuery } from '../api/queries';
import { useMay } from '../api/session';
import { dollars } from '../ui/format';
import { FormContext } from './context';

export interface Suggestion {
  value: string;
  note?: string;
}

/** Asks the tool servers what they offer. That starts their programs, so it waits until a tool is being chosen. */
export const offeredToolsQuery = queryOptions({
  queryKey: ['offered tools'],
  queryFn: async () => (await ask(api.POST('/tools/test', { body: {} }))).items ?? [],
  staleTime: 5 * 60_000,
  retry: false,
  meta: { unchanging: true },
});

const plain = (values?: string[] | null): Suggestion[] => (values ?? []).map((value) => ({ value }));

/** What the workspace has of a kind of name. Nothing is fetched until it is wanted. */
export function useSuggestions(kind: string | undefined, wanted: boolean): Suggestion[] {
  const { nodeIds, references } = use(FormContext);
  const mayEdit = useMay('edit');
  const only = (...kinds: string[]) => ({ enabled: wanted && mayEdit && kinds.includes(kind ?? '') });
  const catalogue = useQuery({ ...catalogueQuery, ...only('model', 'provider', 'server', 'tool', 'lambda', 'queue') }).data;
  const offered = useQuery({ ...offeredToolsQuery, ...only('tool') }).data;
  const workflows = useQuery({ ...workflowsQuery, ...only('workflow') }).data;
  const agents = useQuery({ ...agentsQuery, ...only('agent') }).data;
  const templates = useQuery({ ...templatesQuery, ...only('template_name') }).data;
  const secrets = useQuery({ ...secretsQuery, ...only('secret') }).data;
  const servers = catalogue?.servers ?? [];
  switch (kind) {
    case 'model':
      return (catalogue?.models ?? []).map((model) => ({
        value: model.name,
        note: `${dollars(model.input_per_mtok)} in, ${dollars(model.output_per_mtok)} out per million tokens${model.frontier ? ' · frontier' : ''}`,
      }));
    case 'tool':
      return servers.flatMap((server) => {
        const tools = offered?.find((report) => report.server === server.name && report.ok)?.tools ?? server.tools ?? [];
        return tools.map((tool) => ({ value: `${server.name}.${tool.name}`, note: tool.permission }));
      });
    case 'provider':
      return plain(catalogue?.providers);
    case 'server':
      return plain(servers.map((server) => server.name));
    case 'lambda':
      return plain(servers.find((server) => server.name === 'lambda')?.tools?.map((tool) => tool.name));
    case 'queue':
      return plain(catalogue?.queues);
    case 'workflow':
      return plain(workflows?.map((head) => head.name));
    case 'agent':
      return (agents ?? []).filter((agent) => !agent.archived).map((agent) => ({ value: agent.name, note: agent.description }));
    case 'template_name':
      return (templates ?? []).filter((one) => one.kind !== 'workflow').map((one) => ({ value: one.name, note: one.description }));
    case 'secret':
      return plain(secrets?.map((secret) => `{{secret.${secret.name}}}`));
    case 'node':
    case 'reference':
      return plain(nodeIds);
    case 'condition':
    case 'expression':
      return plain(references);
    case 'mapping':
      return plain(references?.map((reference) => `{{${reference}}}`));
    default:
      return [];
  }
}
