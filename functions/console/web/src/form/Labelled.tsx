import { useId, type ComponentProps, type ReactNode } from 'react';

interface LabelledProps {
  label: string;
  hint?: string;
  required?: boolean;
  tools?: ReactNode;
  children: (id: string) => ReactNode;
}

export function Labelled({ label, hint, required, tools, children }: LabelledProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <div className="row nowrap">
        <label htmlFor={id} className={`grow ${required ? 'required' : ''}`}>
          {label}
        </label>
        {tools}
      </div>
      {hint && <small className="muted">{hint}</small>}
      {children(id)}
    </div>
  );
}

type InputProps = Omit<ComponentProps<'input'>, 'onChange'> & { label: string; hint?: string; onChange: (text: string) => void };

export function Input({ label, hint, onChange, ...input }: InputProps): ReactNode {
  return (
    <Labelled label={label} hint={hint} required={input.required}>
      {(id) => <input id={id} autoComplete="off" onChange={(event) => onChange(event.target.value)} {...input} />}
    </Labelled>
  );
}

interface SelectProps<T> {
  label: string;
  hint?: string;
  value: T;
  options: [value: T, label: string][];
  onChange: (value: T) => void;
}

export function Select<T extends string | number>({ label, hint, value, options, onChange }: SelectProps<T>): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(id) => (
        <select id={id} value={value} onChange={(event) => onChange(options[event.target.selectedIndex]?.[0] ?? value)}>
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

export function Check({ label, checked, onChange }: { label: string; checked: boolean; onChange: (checked: boolean) => void }): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}
