import { use, useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { asText, equal, parseExact } from '../api/json';
import { visible } from '../ui/format';
import { Notice } from '../ui/states';
import { Text } from '../ui/Value';
import { read } from '../yaml/read';
import { toYaml } from '../yaml/write';
import { FormContext, type ControlProps } from './context';
import { placeholderOf } from './schema';
import { useSuggestions } from './suggestions';

/** A text that is emptied keeps its key, and so its place and its comment, until the field is left. */
function useText({ id, label, value, onChange, required }: ControlProps) {
  const { keepsEmpty } = use(FormContext);
  const emptied = useRef(false);
  return {
    id,
    'aria-label': label,
    value: asText(value),
    required: required && !(keepsEmpty && value === ''),
    onChange(event: { target: { value: string } }) {
      emptied.current = event.target.value === '';
      onChange(event.target.value);
    },
    onBlur() {
      if (emptied.current && value === '' && !keepsEmpty) onChange(undefined);
      emptied.current = false;
    },
  };
}

export function TextControl(props: ControlProps): ReactNode {
  const { schema } = props;
  const field = useText(props);
  const list = useId();
  const [touched, setTouched] = useState(false);
  const suggestions = useSuggestions(schema['x-kind'], touched);
  return (
    <>
      <input
        {...field}
        className={schema['x-kind'] && schema['x-kind'] !== 'line' ? 'mono' : ''}
        list={suggestions.length > 0 ? list : undefined}
        autoComplete="off"
        spellCheck={false}
        placeholder={placeholderOf(schema)}
        onPointerEnter={() => setTouched(true)}
        onFocus={() => setTouched(true)}
      />
      <datalist id={list}>
        {touched &&
          suggestions.map((one) => (
            <option key={one.value} value={one.value}>
              {one.note}
            </option>
          ))}
      </datalist>
    </>
  );
}

/** A text of any length. In a template, what the node may read can be put in at the cursor. */
export function ProseControl(props: ControlProps): ReactNode {
  const { label, schema, value, onChange } = props;
  const field = useText(props);
  const { references = [] } = use(FormContext);
  const area = useRef<HTMLTextAreaElement>(null);
  const [text, kind] = [asText(value), schema['x-kind']];
  const insert = (reference: string) => {
    const { selectionStart, selectionEnd } = area.current ?? { selectionStart: 0, selectionEnd: 0 };
    onChange(`${text.slice(0, selectionStart)}{{${reference}}}${text.slice(selectionEnd)}`);
  };
  return (
    <>
      <textarea
        {...field}
        ref={area}
        className={kind === 'code' ? 'mono tall' : kind ? 'tall' : ''}
        rows={1}
        placeholder={kind === 'code' ? 'def run(value, context):\n    return value' : placeholderOf(schema)}
      />
      <Hidden text={text} />
      {kind === 'template' && references.length > 0 && (
        <Picker label={`Insert a value into ${label}`} prompt="Insert a value…" options={references} onPick={insert} />
      )}
    </>
  );
}

/** A field cannot show control characters, so a text that has some is shown again. */
function Hidden({ text }: { text: string }): ReactNode {
  const lines = text.replaceAll('\r\n', '\n');
  return (
    visible(lines) !== lines && (
      <Notice tone="warn">
        It has characters that the field does not show: <Text text={lines} />
      </Notice>
    )
  );
}

/** A menu of things to add. */
export function Picker({
  label,
  prompt,
  options,
  show = String,
  onPick,
}: {
  label: string;
  prompt: string;
  options: string[];
  show?: (option: string) => string;
  onPick: (option: string) => void;
}): ReactNode {
  return (
    <select
      className="picker"
      aria-label={label}
      value=""
      onChange={(event) => onPick(event.target.value)}
      // On a closed list, an arrow would add the first option at once.
      onKeyDown={(event) => {
        if (event.key.startsWith('Arrow') && 'showPicker' in event.currentTarget) {
          event.preventDefault();
          event.currentTarget.showPicker();
        }
      }}
    >
      <option value="" disabled>
        {prompt}
      </option>
      {options.map((option) => (
        <option key={option} value={option}>
          {show(option)}
        </option>
      ))}
    </select>
  );
}

/** A name that other things refer to. It changes once, when the field is left, and not with each letter. */
export function NameControl({
  id,
  label,
  value,
  onChange,
  refuse,
}: {
  id?: string;
  label: string;
  value: string;
  onChange: (name: string) => void;
  refuse?: (name: string) => string | undefined;
}): ReactNode {
  const [typed, setTyped] = useState<string>();
  const refusal = typed === undefined || typed === value ? undefined : typed ? refuse?.(typed) : 'It needs a name.';
  const commit = () => {
    if (typed !== undefined && typed !== value && !refusal) onChange(typed);
    setTyped(undefined);
  };
  return (
    <span className="name">
      <input
        id={id}
        aria-label={label}
        className="mono"
        value={typed ?? value}
        aria-invalid={Boolean(refusal)}
        autoComplete="off"
        spellCheck={false}
        onChange={(event) => setTyped(event.target.value)}
        onBlur={commit}
        onKeyDown={(event) => {
          if (event.key === 'Enter') {
            event.preventDefault();
            commit();
          }
        }}
      />
      {refusal && (
        <small role="alert" className="toned bad">
          {refusal}
        </small>
      )}
    </span>
  );
}

export function ChoiceControl({ id, label, schema, value, onChange, required }: ControlProps): ReactNode {
  const listed = schema.enum?.filter((option) => option !== null) ?? [true, false];
  const options = value === undefined || listed.some((option) => equal(option, value)) ? listed : [...listed, value];
  const show = (option: unknown) => (typeof option === 'boolean' ? (option ? 'Yes' : 'No') : asText(option) || JSON.stringify(option));
  const chosen = options.findIndex((option) => equal(option, value));
  return (
    <select
      id={id}
      aria-label={label}
      required={required}
      value={chosen < 0 ? '' : chosen}
      onChange={(event) => onChange(event.target.value ? options[Number(event.target.value)] : undefined)}
    >
      <option value="">{schema.default === undefined ? (required ? 'Choose…' : 'Not set') : `Default (${show(schema.default)})`}</option>
      {options.map((option, i) => (
        <option key={i} value={i}>
          {show(option)}
        </option>
      ))}
    </select>
  );
}

/** Keeps a text as it was typed for as long as it stands for the value, and while it cannot be read. */
function useTyped({ value, onChange }: ControlProps, print: (value: unknown) => string, parse: (text: string) => unknown) {
  const [typed, setTyped] = useState<{ text: string; meaning: unknown; error?: string }>();
  // In a list, an entry that was emptied is kept as an empty text.
  const current = typed && equal(typed.meaning ?? '', value ?? '') ? typed : undefined;
  const type = (text: string) => {
    try {
      const meaning = text.trim() ? parse(text) : undefined;
      onChange(meaning);
      setTyped({ text, meaning });
    } catch (error) {
      setTyped({ text, meaning: value, error: (error as Error).message });
    }
  };
  return { text: current?.text ?? (value === undefined ? '' : print(value)), error: current?.error, type };
}

export function NumberControl(props: ControlProps): ReactNode {
  const { id, label, schema, required } = props;
  const parse = (text: string) => (/^-?[1-9]\d*$/.test(text) ? parseExact(text) : Number(text));
  const { text, type } = useTyped(props, JSON.stringify, parse);
  return (
    <input
      id={id}
      aria-label={label}
      type="number"
      step="any"
      min={schema.minimum}
      max={schema.maximum}
      required={required}
      placeholder={placeholderOf(schema)}
      value={text}
      onChange={(event) => type(event.target.value)}
    />
  );
}

function parseYaml(text: string): unknown {
  const { value, error } = read(text);
  if (error) throw new Error(error.message);
  return value;
}

/** Any value at all: as JSON in data, and as YAML in a file. */
export function AnyControl(props: ControlProps): ReactNode {
  const { isData } = use(FormContext);
  const area = useRef<HTMLTextAreaElement>(null);
  const { text, error, type } = useTyped(
    props,
    isData ? (value) => JSON.stringify(value, null, 2) : toYaml,
    isData ? parseExact : parseYaml,
  );
  // Or the form would be sent with the last value that could be read.
  useEffect(() => area.current?.setCustomValidity(error ?? ''), [error]);
  return (
    <>
      <textarea
        ref={area}
        id={props.id}
        aria-label={props.label}
        className="mono"
        rows={1}
        spellCheck={false}
        placeholder={isData ? 'JSON' : 'YAML'}
        value={text}
        required={props.required}
        aria-invalid={Boolean(error)}
        onChange={(event) => type(event.target.value)}
      />
      <Hidden text={text} />
      {error && (
        <small role="alert" className="toned bad">
          {' '}
          {error}
        </small>
      )}
    </>
  );
}
