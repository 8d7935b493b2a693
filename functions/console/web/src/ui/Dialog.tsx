import { X } from 'lucide-react';
import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { useChange } from '../api/useChange';
import { Button, IconButton, type ButtonProps } from './Button';
import { Failure } from './states';

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own modal, which keeps the focus inside, and gives it back. */
export function Dialog({ title, wide, onClose, children }: DialogProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const wasTypedInto = useRef(false);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input, textarea, select')?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      className={wide ? 'wide' : ''}
      aria-labelledby={heading}
      onInput={(event) => (wasTypedInto.current ||= (event.target as Element).closest('form') !== null)}
      // Escape is pressed by habit, as to close a list of suggestions.
      onCancel={(event) => {
        if (event.target === event.currentTarget && wasTypedInto.current && !confirm('Discard what you have entered?'))
          event.preventDefault();
      }}
      onClose={(event) => {
        if (event.target === event.currentTarget) onClose();
      }}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps<Result> extends DialogProps {
  action: string;
  look?: ButtonProps['look'];
  submit: () => Promise<Result>;
  /** By default the dialog closes. */
  onDone?: (result: Result) => void;
}

/** A dialog that sends one request, and stays open with all that was typed if that is refused. */
export function FormDialog<Result>({ action, look = 'primary', submit, onDone, children, ...dialog }: FormDialogProps<Result>): ReactNode {
  const change = useChange(submit, onDone ?? dialog.onClose);
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          change.mutate();
        }}
      >
        <div className="stack body">{children}</div>
        <footer>
          <Failure error={change.error} />
          <div className="row end">
            <Button onClick={dialog.onClose}>Cancel</Button>
            <Button type="submit" look={look} busy={change.isPending}>
              {action}
            </Button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}

/** A button, and the dialog that it opens. */
export function Opener({ dialog, ...button }: ButtonProps & { dialog: (close: () => void) => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}

/** A button for what cannot be undone. */
export function Confirmed({
  action,
  what,
  effect,
  submit,
}: {
  action: string;
  what: string;
  effect: string;
  submit: () => Promise<unknown>;
}): ReactNode {
  return (
    <Opener
      look="quiet"
      aria-label={`${action} ${what}`}
      dialog={(close) => (
        <FormDialog title={`${action} ${what}?`} action={action} look="danger" submit={submit} onClose={close}>
          <p>{effect}</p>
        </FormDialog>
      )}
    >
      {action}
    </Opener>
  );
}
