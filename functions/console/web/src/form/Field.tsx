import { Braces, SlidersHorizontal } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { asFields, asList, asText, isFields, isScalar, own } from '../api/json';
import { IconButton } from '../ui/Button';
import { ListControl, MapControl, ObjectControl } from './collections';
import { FormContext, type ControlProps } from './context';
import { AnyControl, ChoiceControl, NumberControl, ProseControl, TextControl } from './controls';
import { FileControl } from './FileControl';
import { Labelled } from './Labelled';
import { asSchema, formOf, longFormOf, takes, typesOf, type Schema } from './schema';
import { SchemaControl } from './SchemaControl';

const mappingValue: Schema = { type: 'string', 'x-kind': 'mapping' };

const typedControls = { text: TextControl, prose: ProseControl, number: NumberControl, any: AnyControl };
type Typed = keyof typeof typedControls;
type Look = Typed | 'schema' | 'mapping' | 'choice' | 'file' | 'list' | 'object' | 'map';

/** What suits a schema. A value that it could not show whole is typed as any value. */
function lookOf(schema: Schema, value: unknown, isData?: boolean): Look {
  const [kind, types, unset] = [schema['x-kind'], typesOf(schema), value === undefined];
  const text = (isData && !kind) || kind === 'template' || kind === 'code' || asText(value).includes('\n') ? 'prose' : 'text';
  if (kind === 'schema') return unset || (isFields(value) && (value.type ?? 'object') === 'object' && !value.$ref) ? 'schema' : 'any';
  if (kind === 'mapping' && typeof value === 'string') return text;
  if (kind === 'mapping' && takes(schema, {}) && (unset || isFields(value))) return 'mapping';
  if (schema.enum) return 'choice';
  if (types.length > 4 || value === null || !(unset || takes(schema, value))) return 'any';
  const looks: Record<string, Look> = {
    string: schema.format === 'file' ? 'file' : text,
    number: 'number',
    integer: 'number',
    boolean: 'choice',
    array: 'list',
    object: schema.properties ? 'object' : isFields(schema.additionalProperties) ? 'map' : 'any',
  };
  return own(looks, isScalar(value) && types.includes('string') ? 'string' : (types[0] ?? '')) ?? 'any';
}

export function Control(given: ControlProps): ReactNode {
  const { root, isData } = use(FormContext);
  // What is typed may suit another control, which would take the focus away with this one.
  const [held, setHeld] = useState<Typed>();
  const value = isData ? given.value : (given.value ?? undefined);
  const schema = formOf(root, given.schema, value);
  const props = { ...given, schema, value };
  const look = held && (held === 'any' || typeof value !== 'object') ? held : lookOf(schema, value, isData);
  switch (look) {
    case 'schema':
      return <SchemaControl label={props.label} value={asFields(value)} onChange={props.onChange} />;
    case 'mapping':
      return <MapControl {...props} schema={mappingValue} value={asFields(value)} />;
    case 'map':
      return <MapControl {...props} schema={asSchema(schema.additionalProperties)} value={asFields(value)} />;
    case 'object':
      return <ObjectControl {...props} value={value === undefined ? undefined : asFields(value)} />;
    case 'list':
      return <ListControl {...props} schema={asSchema(schema.items)} value={asList(value)} />;
    case 'choice':
      return <ChoiceControl {...props} />;
    case 'file':
      return <FileControl {...props} />;
  }
  const TypedControl = typedControls[look];
  return (
    <div className="typed" onFocus={() => setHeld(look)} onBlur={() => setHeld(undefined)}>
      <TypedControl {...props} />
    </div>
  );
}

/** Turns a name, such as crm.lookup, into the form that has further settings. */
export function MoreSettings({ label, schema, value, onChange }: ControlProps): ReactNode {
  const form = longFormOf(use(FormContext).root, schema);
  if (!form || isFields(value) || schema['x-kind'] === 'model') return null;
  const key = form.required?.[0];
  return (
    <IconButton icon={SlidersHorizontal} label={`More settings for ${label}`} onClick={() => onChange(key ? { [key]: value ?? '' } : {})} />
  );
}

export function Field({ tools, ...props }: ControlProps & { tools?: ReactNode }): ReactNode {
  const { root, isData } = use(FormContext);
  const [asCode, setAsCode] = useState(false);
  const form = formOf(root, props.schema, props.value);
  const nests = takes(form, {}) || takes(form, []);
  return (
    <Labelled
      label={props.label}
      hint={form.description}
      required={props.required}
      tools={
        <>
          <MoreSettings {...props} />
          {nests && (
            <IconButton
              icon={Braces}
              label={`Edit ${props.label} as ${isData ? 'JSON' : 'YAML'}`}
              aria-pressed={asCode}
              onClick={() => setAsCode(!asCode)}
            />
          )}
          {tools}
        </>
      }
    >
      {(id) => (asCode ? <AnyControl {...props} id={id} /> : <Control {...props} id={id} />)}
    </Labelled>
  );
}

/** A form for a value that is sent as JSON. */
export function DataField({
  schema,
  keepsEmpty,
  ...props
}: Omit<ControlProps, 'schema'> & { schema: unknown; keepsEmpty?: boolean }): ReactNode {
  return (
    <FormContext value={{ root: asSchema(schema), isData: true, keepsEmpty }}>
      <Field {...props} schema={asSchema(schema)} />
    </FormContext>
  );
}
