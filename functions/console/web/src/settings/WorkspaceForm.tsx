import { useQuery, useQueryClient } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { api, ask, raw } from '../api/client';
import { asFields, equal, withField, type Fields } from '../api/json';
import { schemaQuery } from '../api/queries';
import { useChange } from '../api/useChange';
import { FormContext } from '../form/context';
import { Field } from '../form/Field';
import { asSchema, type Schema } from '../form/schema';
import { offeredToolsQuery } from '../form/suggestions';
import { Button } from '../ui/Button';
import { Findings } from '../ui/Findings';
import { words } from '../ui/format';
import { Time } from '../ui/layout';
import { Failure, Loaded, Notice } from '../ui/states';
import { patch } from '../yaml/patch';
import { read } from '../yaml/read';

/** What the form shows of an entry before it is set, by a key that only that kind of entry has. */
function featured({ properties = {} }: Schema, value: Fields): string[] | undefined {
  if (properties.transport)
    return ['transport', ...(value.command || value.transport === 'stdio' ? ['command', 'args', 'env'] : ['url', 'headers']), 'tools'];
  if (properties.waivers) return ['require_frontier_approval', 'denied_permissions', 'allowed_providers', 'waivers'];
  if (properties.input_per_mtok) return ['input_per_mtok', 'output_per_mtok', 'tier'];
  if (properties.workflows) return ['workspace', 'workflows'];
  return properties.permission ? ['permission', 'idempotent', 'command'] : undefined;
}

/** Each section that was changed: what it was then, and what it is to be. */
type Edits = Record<string, { from: unknown; to: unknown }>;

/** Each form's, so that a look at another page loses nothing. */
const unsavedEdits = new Map<string, Edits>();

const readFile = () => ask(api.GET('/workspace'));

/** Edits some sections of the workspace file, and leaves the rest of its text as it is. */
export function WorkspaceForm({ keys }: { keys: string[] }): ReactNode {
  const queries = useQueryClient();
  const query = useQuery({
    queryKey: ['workspace'],
    queryFn: async () => ({ ...(await readFile()), schema: await queries.query(schemaQuery('workspace')) }),
  });
  const [edits, showEdits] = useState(unsavedEdits.get(keys.join()) ?? {});
  const setEdits = (next: Edits) => {
    unsavedEdits.set(keys.join(), next);
    showEdits(next);
  };
  const saving = useChange(async () => {
    const { definition, revision } = await readFile();
    let value = asFields(read(definition).value);
    for (const [key, { from, to }] of Object.entries(edits)) {
      if (!equal(value[key], from))
        throw new Error(`Nothing was saved: someone has changed ${key} since you began. Discard your changes to see theirs.`);
      value = withField(value, key, to);
    }
    const applied = await ask(
      api.PUT('/workspace', { params: { query: { revision } }, ...raw(patch(definition, value), 'application/yaml') }),
    );
    queries.removeQueries(offeredToolsQuery);
    await query.refetch();
    setEdits({});
    return applied;
  });
  const changed = Object.values(edits).some(({ from, to }) => !equal(from, to));
  return (
    <Loaded query={query}>
      {({ definition, schema, path, applied_by, applied_at }) => {
        const stored = asFields(read(definition).value);
        return (
          <form
            className="card stack padded workspace"

            onSubmit={(event) => {
              event.preventDefault();
              saving.mutate();
            }}
          >
            <FormContext value={{ root: schema, featured }}>
              {keys.map((key) => (
                <Field
                  key={key}
                  label={words(key)}
                  schema={asSchema(schema.properties?.[key])}
                  value={edits[key] ? edits[key].to : stored[key]}
                  onChange={(to) => setEdits({ ...edits, [key]: { from: edits[key] ? edits[key].from : stored[key], to } })}
                />
              ))}
            </FormContext>
            <footer className="stack tight">
              <Failure error={saving.error} />
              {saving.data && !changed && <Notice tone="good">Saved.</Notice>}
              {saving.data?.findings?.length ? <Findings findings={saving.data.findings} /> : null}
              <div className="row">
                <Button type="submit" look="primary" busy={saving.isPending} disabled={!changed}>
                  Save
                </Button>
                {changed && (
                  <Button
                    onClick={() => {
                      setEdits({});
                      saving.reset();
                    }}
                  >
                    Discard
                  </Button>
                )}
                <span className="muted small grow">
                  {path ? (
                    <>
                      Saving changes <code>{path}</code>.
                    </>
                  ) : (
                    applied_by && (
                      <>
                        Last applied by {applied_by}, <Time at={applied_at} />. The next <code>agentforge apply</code> replaces all of it.
                      </>
                    )
                  )}
                </span>
              </div>
            </footer>
          </form>
        );
      }}
    </Loaded>
  );
}
