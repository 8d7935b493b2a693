import { ArrowUp, Plus, X } from 'lucide-react';
import { use, useState, type ReactNode } from 'react';
import { asText, freeName, own, renamed, withField, type Fields } from '../api/json';
import { Button, IconButton } from '../ui/Button';
import { words } from '../ui/format';
import { FormContext, type ControlProps } from './context';
import { NameControl, Picker } from './controls';
import { Control, Field, MoreSettings } from './Field';
import { Labelled } from './Labelled';
import { blankOf, formOf, propertiesOf, takes, type Schema } from './schema';

/** A collection that has become empty is left out, unless it must be there. */
function useSetter({ required, onChange }: ControlProps): (value: object) => void {
  const { keepsEmpty } = use(FormContext);
  return (value) => onChange(required || keepsEmpty || Object.keys(value).length > 0 ? value : undefined);
}

const fewKeys = 5;

export function ObjectControl(props: ControlProps<Fields> & { except?: string[] }): ReactNode {
  const { label, schema, value = {}, except = [] } = props;
  const { root, isData, keepsEmpty, featured } = use(FormContext);
  const setAll = useSetter(props);
  // A field stays while it is emptied and typed anew.
  const [opened, setOpened] = useState<string[]>([]);
  const all = propertiesOf(schema).filter(([key]) => !except.includes(key));
  const first = featured?.(schema, value);
  // An object that is not set is not opened unasked, since its schema may hold itself.
  const isFlat = (inner: Schema) => !formOf(root, inner, undefined).properties;
  const shown = all.filter(
    ([key, inner]) =>
      Object.hasOwn(value, key) ||
      opened.includes(key) ||
      (schema.required?.includes(key) && (props.value ?? isFlat(inner))) ||
      (first ? first.includes(key) : (isData || all.length <= fewKeys) && isFlat(inner)),
  );
  const unknown = Object.keys(value).filter((key) => !except.includes(key) && !all.some(([known]) => known === key));
  const offered = all.filter((property) => !shown.includes(property)).map(([key]) => key);
  const set = (key: string, next: unknown) => {
    if (!opened.includes(key)) setOpened([...opened, key]);
    setAll(withField(value, key, next));
  };
  const remove = (key: string) => {
    set(key, undefined);
    setOpened(opened.filter((one) => one !== key));
  };
  return (
    <div className="object stack" role="group" aria-label={label}>
      {[...shown, ...unknown.map((key): [string, Schema] => [key, {}])].map(([key, inner]) => {
        // In an object that may be left out, nothing is required until something is filled in.
        const required = schema.required?.includes(key) && (props.required || props.value !== undefined);
        const name = (isData && inner.title) || words(key);
        // Edges name routes and actions, and follow when these are renamed.
        if (!isData && required && (key === 'name' || key === 'value')) {
          return (
            <Labelled key={key} label={name} hint={inner.description} required>
              {(id) => <NameControl id={id} label={name} value={asText(value[key])} onChange={(next) => set(key, next)} />}
            </Labelled>
          );
        }
        const removable = !required && (isData && !keepsEmpty ? unknown.includes(key) : Object.hasOwn(value, key));
        return (
          <Field
            key={key}
            label={name}
            schema={inner}
            value={own(value, key)}
            required={required}
            onChange={(next) => set(key, next)}
            tools={removable && <IconButton icon={X} label={`Remove ${name}`} onClick={() => remove(key)} />}
          />
        );
      })}
      {offered.length > 0 && (
        <Picker
          label={`Add a setting to ${label}`}
          prompt={isData ? 'Add a field…' : 'Add a setting…'}
          options={offered}
          show={words}
          onPick={(key) => setOpened([...opened, key])}
        />
      )}
    </div>
  );
}

/** A list. Its schema is that of an item. */
export function ListControl(props: ControlProps<unknown[]>): ReactNode {
  const { label, schema, value = [] } = props;
  const { root } = use(FormContext);
  const blank = blankOf(formOf(root, schema, undefined));
  const set = useSetter(props);
  return (
    <div className="stack tight" role="group" aria-label={label}>
      {value.map((item, i) => {
        const one = {
          label: `${label} ${i + 1}`,
          schema,
          value: item,
          required: true,
          onChange: (next: unknown) => set(value.with(i, next ?? blank)),
        };
        return (
          <div key={i} className={`row nowrap top ${typeof item === 'object' ? 'item' : ''}`}>
            <div className="grow stack tight">
              <Control {...one} />
            </div>
            <MoreSettings {...one} />
            {i > 0 && typeof item === 'object' && (
              <IconButton
                icon={ArrowUp}
                label={`Move ${one.label} up`}
                onClick={() => set(value.toSpliced(i - 1, 2, item, value[i - 1]))}
              />
            )}
            <IconButton icon={X} label={`Remove ${one.label}`} onClick={() => set(value.toSpliced(i, 1))} />
          </div>
        );
      })}
      <Button look="quiet" icon={Plus} aria-label={`Add to ${label}`} onClick={() => set([...value, blank])}>
        Add
      </Button>
    </div>
  );
}

/** Values under names that the user chooses. Its schema is that of a value. */
export function MapControl(props: ControlProps<Fields>): ReactNode {
  const { label, schema, value = {} } = props;
  const form = formOf(use(FormContext).root, schema, undefined);
  const set = useSetter(props);
  return (
    <div className="stack tight" role="group" aria-label={label}>
      {Object.entries(value).map(([key, item], i) => {
        const control = (
          <Control label={key} schema={schema} value={item} required onChange={(next) => set({ ...value, [key]: next ?? blankOf(form) })} />
        );
        const nests = takes(form, {});
        return (
          <div key={i} className={`stack ${nests ? 'item' : ''}`}>
            <div className="row nowrap top pair">
              <NameControl
                label={`Name ${i + 1} in ${label}`}
                value={key}
                onChange={(to) => set(renamed(value, key, to))}
                refuse={(to) => (Object.hasOwn(value, to) ? 'That name is taken.' : undefined)}
              />
              {!nests && <div className="stack tight">{control}</div>}
              <IconButton icon={X} label={`Remove ${key}`} onClick={() => set(withField(value, key, undefined))} />
            </div>
            {nests && control}
          </div>
        );
      })}
      <Button
        look="quiet"
        icon={Plus}
        aria-label={`Add to ${label}`}
        onClick={() => set({ ...value, [freeName('name', value)]: blankOf(form) })}
      >
        Add
      </Button>
    </div>
  );
}
