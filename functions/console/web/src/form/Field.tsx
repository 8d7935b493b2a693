import { Braces, SlidersHorizontal } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { asFields, asList, asText, isFields, isScalar } from '../api/json';
import { IconButton } from '../ui/Button';
import { ListControl, MapControl, ObjectControl } from './collections';
import { FormContext, type ControlProps } from './context';
import { AnyControl, ChoiceControl, NumberControl, ProseControl, TextControl } from './controls';
import { FileControl } from './FileControl';
import { Labelled } from './Labelled';
import { asSchema, formOf, longFormOf, takes, typesOf, type Schema } from './schema';
import { SchemaControl } from './SchemaControl';

const mappingValue: Schema = { type: 'string', 'x-kind': 'mapping' };

/** The control that suits a schema. A value that it could not show whole gets the one for any value. */
export function Control(given: ControlProps): ReactNode {
  const { root, isData } = use(FormContext);
  const value = isData ? given.value : (given.value ?? undefined);
  const schema = formOf(root, given.schema, value);
  const props = { ...given, schema, value };
  const [kind, types, unset] = [schema['x-kind'], typesOf(schema), value === undefined];

  if (kind === 'schema' && (unset || (isFields(value) && (value.type ?? 'object') === 'object' && !value.$ref))) {
    return <SchemaControl label={props.label} value={asFields(value)} onChange={props.onChange} />;
  }
  if (kind === 'mapping' && typeof value === 'string')
    return value.includes('\n') ? <ProseControl {...props} /> : <TextControl {...props} />;
  if (kind === 'mapping' && takes(schema, {}) && (unset || isFields(value)))
    return <MapControl {...props} schema={mappingValue} value={asFields(value)} />;
  if (schema.enum) return <ChoiceControl {...props} />;
  if (kind === 'schema' || types.length > 4 || value === null || !(unset || takes(schema, value))) return <AnyControl {...props} />;
  switch (isScalar(value) && types.includes('string') ? 'string' : types[0]) {
    case 'string':
      if (schema.format === 'file') return <FileControl {...props} />;
      return (isData && !kind) || kind === 'template' || kind === 'code' || asText(value).includes('\n') ? (
        <ProseControl {...props} />
      ) : (
        <TextControl {...props} />
      );
    case 'number':
    case 'integer':
      return <NumberControl {...props} />;
    case 'boolean':
      return <ChoiceControl {...props} />;
    case 'array':
      return <ListControl {...props} schema={asSchema(schema.items)} value={asList(value)} />;
    case 'object':
      if (schema.properties) return <ObjectControl {...props} value={value === undefined ? undefined : asFields(value)} />;
      if (isFields(schema.additionalProperties))
        return <MapControl {...props} schema={schema.additionalProperties} value={asFields(value)} />;
  }
  return <AnyControl {...props} />;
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
export function DataField({ schema, ...props }: Omit<ControlProps, 'schema'> & { schema: unknown }): ReactNode {
  return (
    <FormContext value={{ root: asSchema(schema), isData: true }}>
      <Field {...props} schema={asSchema(schema)} />
    </FormContext>
  );
}
