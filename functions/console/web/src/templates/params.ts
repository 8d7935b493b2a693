import { queryOptions } from '@tanstack/react-query';
import { api, ask } from '../api/client';
import type { Api } from '../api/types';
import { asSchema, type Schema } from '../form/schema';

/** A template by NAME or NAME@RANGE. */
export function templateQuery(reference: string) {
  const [name = '', version] = reference.split('@');
  return queryOptions({
    queryKey: ['template', reference],
    queryFn: () => ask(api.GET('/templates/{name}', { params: { path: { name }, query: { version } } })),
  });
}

const forms: Record<Api['FormField']['type'], Schema> = {
  string: { type: 'string', 'x-kind': 'line' },
  text: { type: 'string', 'x-kind': 'template' },
  number: { type: 'number' },
  integer: { type: 'integer' },
  boolean: { type: 'boolean' },
  select: {},
  list: { type: 'array', items: { type: 'string' } },
  object: { type: 'object' },
};

export const schemaOfParam = ({ type, schema, description, options, min, max, default: usual }: Api['FormField']): Schema => ({
  ...forms[type],
  ...asSchema(schema),
  ...{ description, default: usual ?? undefined, minimum: min, maximum: max },
  ...(options?.length ? { enum: options } : {}),
});
