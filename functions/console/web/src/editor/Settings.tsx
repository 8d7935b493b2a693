import { useQuery } from '@tanstack/react-query';
import { Trash2, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { asFields, asText, renamed } from '../api/json';
import type { Api, Finding } from '../api/types';
import { NodeIcon } from '../canvas/NodeIcon';
import { ObjectControl } from '../form/collections';
import { FormContext } from '../form/context';
import { NameControl, Picker } from '../form/controls';
import { asSchema, propertiesOf, type Schema } from '../form/schema';
import { offeredToolsQuery } from '../form/suggestions';
import { schemaOfParam, templateQuery } from '../templates/params';
import { IconButton } from '../ui/Button';
import { Findings } from '../ui/Findings';
import type { Definition } from './definition';
import { featuredKeys, referencesOf } from './nodeTypes';
import { useSettled } from '../ui/useSettled';
import type { Work } from './useWork';

interface SettingsProps {
  work: Work;
  definition: Definition;
  schema: Schema;
}

export function WorkflowSettings({ work, definition, schema }: SettingsProps): ReactNode {
  return (
    <FormContext value={{ root: schema, featured: featuredKeys }}>
      <h2>Workflow</h2>
      <ObjectControl
        label="the workflow"
        required
        schema={schema}
        except={['nodes', 'edges']}
        value={definition.value}
        onChange={(value) => work.change(asFields(value), { of: typedInto() })}
      />
    </FormContext>
  );
}

/** Typing into one field is undone at once, and each click by itself. */
function typedInto(): string | undefined {
  const field = document.activeElement;
  return field?.matches('input:not([type=checkbox]), textarea') ? `${field.id} ${field.ariaLabel ?? ''}` : undefined;
}

export function NodeSettings({
  work,
  definition,
  schema,
  id,
  findings,
  onRenamed,
}: SettingsProps & { id: string; findings: Finding[]; onRenamed: (id: string) => void }): ReactNode {
  const node = definition.node(id);
  const type = definition.typeOf(node);
  const template = useQuery({ ...templateQuery(useSettled(asText(node.template))), enabled: Boolean(node.template), retry: false }).data;
  const form = withParams(definition.schemaOf(node), template);
  // A renamed node keeps its form, and with it the focus.
  const [formOf, setFormOf] = useState<{ id: string; key: string }>();
  const key = formOf?.id === id ? formOf.key : id;
  const refuse = (name: string) =>
    Object.hasOwn(definition.nodes, name)
      ? 'Another node has that id.'
      : /^[A-Za-z]\w{0,39}$/.test(name)
        ? undefined
        : 'Start with a letter, and use up to 40 letters, digits and _.';
  const rename = (to: string) => {
    work.change(definition.rename(id, to), { positions: renamed(work.positions, id, to) });
    setFormOf({ id: to, key });
    onRenamed(to);
  };
  return (
    <FormContext
      key={key}
      value={{ root: schema, featured: featuredKeys, nodeIds: Object.keys(definition.nodes), references: referencesOf(definition, id) }}
    >
      <div className="row nowrap top">
        <NodeIcon type={type} />
        <NameControl label="Node id" value={id} onChange={rename} refuse={refuse} />
        <IconButton icon={Trash2} label={`Delete ${id}`} onClick={() => work.change(definition.remove([id], []))} />
      </div>
      <p className="muted">{form.description}</p>
      {findings.length > 0 && <Findings findings={findings} />}
      {type === 'tool' && <ToolHelp name={asText(node.tool)} />}
      <ObjectControl
        label={id}
        required
        schema={form}
        except={type === 'unknown' ? [] : type === 'template' ? ['type'] : ['type', 'template']}
        value={node}
        onChange={(value) => work.change(definition.set(id, asFields(value)), { of: typedInto() })}
      />
      <Connections work={work} definition={definition} id={id} />
    </FormContext>
  );
}

/** Gives the node of a template a field for each of its params. */
function withParams(form: Schema, template: Api['Package'] | undefined): Schema {
  if (!template?.params?.length) return form;
  const properties = Object.fromEntries(template.params.map((param) => [param.name, schemaOfParam(param)]));
  return { ...form, description: template.description, properties: { ...form.properties, params: { type: 'object', properties } } };
}

/** What a tool's server says of it, once it has been asked for the list to choose from. */
function ToolHelp({ name }: { name: string }): ReactNode {
  const reports = useQuery({ ...offeredToolsQuery, enabled: false }).data ?? [];
  const tool = reports.flatMap(({ server, tools }) => (tools ?? []).filter((one) => `${server}.${one.name}` === name))[0];
  if (!tool) return null;
  const schema = asSchema(tool.schema);
  const names = propertiesOf(schema).map(([key]) => (schema.required?.includes(key) ? key : `${key} (optional)`));
  return (
    <p className="item small">
      {tool.description} Needs <code>{tool.permission}</code>.{names.length > 0 && ` Arguments: ${names.join(', ')}.`}
    </p>
  );
}

/** The way to connect nodes without a pointer. */
function Connections({ work, definition, id }: { work: Work; definition: Definition; id: string }): ReactNode {
  const links = definition.links().filter((link) => link.from === id);
  const ports = [...new Set([...definition.portsOf(id), ...links.map((link) => link.port)])];
  const targets = Object.keys(definition.nodes).filter((other) => other !== id && definition.typeOf(definition.node(other)) !== 'input');
  if (ports.length === 0) return null;
  return (
    <section className="stack tight connections">
      <h2>Leads to</h2>
      {ports.map((port) => {
        const leaving = links.filter((link) => link.port === port);
        return (
          <div key={port} className="row">
            <code>{port}</code>
            {leaving.map((link) => (
              <span key={link.to} className="badge plain">
                {link.to}
                <IconButton
                  icon={X}
                  label={`Disconnect ${port} from ${link.to}`}
                  onClick={() => work.change(definition.remove([], [link]))}
                />
              </span>
            ))}
            <Picker
              label={`Connect ${port} to`}
              prompt="Connect…"
              options={targets.filter((to) => !leaving.some((link) => link.to === to))}
              onPick={(to) => work.change(definition.connect({ from: id, port, to }))}
            />
          </div>
        );
      })}
    </section>
  );
}
