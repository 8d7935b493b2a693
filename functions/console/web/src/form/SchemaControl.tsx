import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { asFields, asList, asText, freeName, renamed, withField, type Fields } from '../api/json';
import { Button, IconButton } from '../ui/Button';
import { NameControl } from './controls';

const types = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'file'];

function retyped(schema: Fields, type: string): Fields {
  const { description } = schema;
  return withField<unknown>(type === 'file' ? { type: 'string', format: 'file' } : { type }, 'description', description);
}

/** Builds the JSON Schema of an object, a field at a time. What it has no control for stays as it is. */
export function SchemaControl({ label, value, onChange }: { label: string; value: Fields; onChange: (schema: Fields) => void }): ReactNode {
  const [properties, required] = [asFields(value.properties), asList(value.required)];
  const set = (next: Fields, needed = required) =>
    onChange(withField<unknown>({ ...value, type: 'object', properties: next }, 'required', needed.length > 0 ? needed : undefined));
  return (
    <div className="stack tight" role="group" aria-label={label}>
      {Object.entries(properties).map(([name, written], i) => {
        const field = asFields(written);
        const type = field.format === 'file' ? 'file' : asText(field.type) || (field.enum ? 'choice' : 'other');
        const change = (next: Fields) => set({ ...properties, [name]: next });
        const others = required.filter((one) => one !== name);
        return (
          <div key={i} className="item stack tight">
            <div className="row nowrap">
              <NameControl
                label={`Name of field ${i + 1}`}
                value={name}
                refuse={(to) => (Object.hasOwn(properties, to) ? 'Another field has that name.' : undefined)}
                onChange={(to) =>
                  set(
                    renamed(properties, name, to),
                    required.map((one) => (one === name ? to : one)),
                  )
                }
              />
              <select
                className="narrow"
                aria-label={`Type of ${name}`}
                value={type}
                onChange={(event) => change(retyped(field, event.target.value))}
              >
                {[...new Set([...types, type])].map((one) => (
                  <option key={one}>{one}</option>
                ))}
              </select>
              <label className="check small">
                <input
                  type="checkbox"
                  checked={required.includes(name)}
                  onChange={(event) => set(properties, event.target.checked ? [...others, name] : others)}
                />
                Required
              </label>
              <IconButton icon={X} label={`Remove ${name}`} onClick={() => set(withField(properties, name, undefined), others)} />
            </div>
            <input
              aria-label={`Description of ${name}`}
              placeholder="Description"
              value={asText(field.description)}
              onChange={(event) => change(withField(field, 'description', event.target.value || undefined))}
            />
            {Array.isArray(field.enum) && <small className="muted">One of: {field.enum.map(asText).join(', ')}</small>}
            {type === 'object' && <SchemaControl label={`Fields of ${name}`} value={field} onChange={change} />}
          </div>
        );
      })}
      <Button look="quiet" icon={Plus} onClick={() => set({ ...properties, [freeName('field', properties)]: { type: 'string' } })}>
        Add a field
      </Button>
    </div>
  );
}
