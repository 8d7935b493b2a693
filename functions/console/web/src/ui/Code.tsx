import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { Annotation, EditorState, type Text } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { Finding } from '../api/types';

interface CodeProps {
  label: string;
  text: string;
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
  /** Set if the text is not YAML or JSON. */
  plain?: boolean;
  /** Set if the page around it does the undoing. */
  sharesHistory?: boolean;
  findings?: Finding[];
  /** A new object scrolls to its line. */
  reveal?: { line: number };
}

const fromOutside = Annotation.define<boolean>();
const styleNonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? '';

const lineOf = (doc: Text, number: number) => doc.line(Math.min(Math.max(number, 1), doc.lines));

function diagnostic(doc: Text, finding: Finding): Diagnostic {
  const line = lineOf(doc, finding.line);
  return {
    from: Math.min(line.from + Math.max(finding.column - 1, 0), line.to),
    to: line.to,
    severity: finding.severity,
    message: finding.message,
  };
}

/** Changes only what differs, so that the cursor and the scroll position stay. */
function difference(before: string, after: string): { from: number; to: number; insert: string } {
  const most = Math.min(before.length, after.length);
  let [from, tail] = [0, 0];
  while (from < most && before[from] === after[from]) from++;
  while (tail < most - from && before.at(-tail - 1) === after.at(-tail - 1)) tail++;
  return { from, to: before.length - tail, insert: after.slice(from, after.length - tail) };
}

export function Code({ label, text, onChange, plain, sharesHistory, findings, reveal }: CodeProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const readOnly = !onChange;
  const changed = useEffectEvent((typed: string) => onChange?.(text.includes('\r\n') ? typed.replaceAll('\n', '\r\n') : typed));

  useEffect(() => {
    const made = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        lineNumbers(),
        lintGutter(),
        plain ? [] : [yaml(), syntaxHighlighting(classHighlighter)],
        sharesHistory ? [] : [history(), keymap.of(historyKeymap)],
        keymap.of(defaultKeymap),
        EditorState.readOnly.of(readOnly),
        EditorView.cspNonce.of(styleNonce),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged && !update.transactions.some((change) => change.annotation(fromOutside)))
            changed(update.state.doc.toString());
        }),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, [label, plain, readOnly, sharesHistory]);

  useEffect(() => {
    const [shown, wanted] = [view.current?.state.doc.toString(), text.replaceAll('\r\n', '\n')];
    if (shown !== undefined && shown !== wanted)
      view.current?.dispatch({ changes: difference(shown, wanted), annotations: fromOutside.of(true) });
  }, [text, label, plain, readOnly, sharesHistory]);

  useEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(
        setDiagnostics(
          state,
          (findings ?? []).map((finding) => diagnostic(state.doc, finding)),
        ),
      );
  }, [findings, label]);

  useEffect(() => {
    if (!reveal || !view.current) return;
    const anchor = lineOf(view.current.state.doc, reveal.line).from;
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'start', yMargin: 60 }) });
  }, [reveal]);

  return <div ref={parent} className="code" />;
}
