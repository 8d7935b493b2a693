import { Check, Copy, LoaderCircle, type LucideIcon } from 'lucide-react';
import { useState, type ComponentProps, type ReactNode } from 'react';

export interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  look?: 'primary' | 'danger' | 'quiet';
  busy?: boolean;
}

export function Button({ icon: Icon, look, busy, disabled, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className={`button ${look ?? ''}`} disabled={busy || disabled} {...rest}>
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ icon: Icon, label, ...rest }: ComponentProps<'button'> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button type="button" className="button quiet icon" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({ text, what }: { text: string; what: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  return (
    <IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : `Copy ${what}`} onClick={copy} onBlur={() => setCopied(false)} />
  );
}

export function Copyable({ text, what }: { text: string; what: string }): ReactNode {
  return (
    <div className="copyable">
      <pre data-what={what}>{text}</pre>
      <CopyButton text={text} what={what} />
    </div>
  );
}
