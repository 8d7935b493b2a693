import { useQueryClient } from '@tanstack/react-query';
import { Send, Sparkles } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { api, ask } from '../api/client';
import { versionQuery } from '../api/queries';
import type { Api } from '../api/types';
import { useChange } from '../api/useChange';
import { Button } from '../ui/Button';
import { Findings } from '../ui/Findings';
import { dollars } from '../ui/format';
import { Empty, Failure, Notice } from '../ui/states';
import { Text } from '../ui/Value';
import { savedOf, type Work } from './useWork';

/** What the server takes. */
const longestHistory = 40;

export function BuilderPanel({ work }: { work: Work }): ReactNode {
  const queries = useQueryClient();
  const [typed, setTyped] = useState('');
  const asking = useChange(
    async (description: string) => {
      const revised =
        work.saved || work.unsaved ? { workflow: work.saved?.workflow, definition: work.source.text, files: work.source.files } : {};
      let draft = await ask(api.POST('/drafts', { body: { description, history: work.chat.slice(-longestHistory), ...revised } }));
      while (draft.status === 'running')
        draft = await ask(api.GET('/drafts/{draft_id}', { params: { path: { draft_id: draft.id }, query: { wait: 20 } } }));
      const saved = draft.workflow && draft.version ? savedOf(await queries.query(versionQuery(draft.workflow, draft.version))) : undefined;
      return { description, draft, saved, sent: work.source };
    },
    ({ description, draft, saved, sent }) => {
      if (draft.status !== 'saved' && draft.status !== 'answered') return;
      setTyped('');
      const aside =
        saved && !work.adopt(saved, sent)
          ? `\n\nThis is version ${saved.version} of ${saved.workflow}. It was not opened, since you have edited the workflow meanwhile.`
          : '';
      work.setChat([...work.chat, { role: 'user', text: description }, { role: 'assistant', text: (draft.message || 'Done.') + aside }]);
    },
  );
  const send = () => {
    if (typed.trim() && !asking.isPending) asking.mutate(typed);
  };
  return (
    <div className="chat">
      <div className="log" role="log" aria-label="Chat" tabIndex={0}>
        <div className="stack padded">
          {work.chat.length === 0 && (
            <Empty icon={Sparkles} title="Describe what it should do">
              <p>A model writes or changes the workflow. What it writes is validated, audited and saved as a draft, and never activated.</p>
            </Empty>
          )}
          {work.chat.map((turn, i) => (
            <p key={i} className={`turn ${turn.role}`}>
              <Text text={turn.text} />
            </p>
          ))}
          {asking.data && <Outcome draft={asking.data.draft} />}
          <Failure error={asking.error} />
        </div>
      </div>
      <form
        className="stack tight padded"
        data-own-undo
        onSubmit={(event) => {
          event.preventDefault();
          send();
        }}
      >
        <textarea
          aria-label="Message to the builder"
          className="tall"
          placeholder="Answer support mail, and have a person approve each refund"
          readOnly={asking.isPending}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) {
              event.preventDefault();
              send();
            }
          }}
        />
        <div className="row end">
          <Button type="submit" look="primary" icon={Send} busy={asking.isPending}>
            {asking.isPending ? 'Working…' : 'Send'}
          </Button>
        </div>
      </form>
    </div>
  );
}

/** What code says of the last answer, apart from the model's own words. */
function Outcome({ draft }: { draft: Api['Draft'] }): ReactNode {
  const run = <Link href={`/runs/${draft.id}`}>its run</Link>;
  return (
    <>
      {draft.status === 'saved' && (
        <Notice tone="good">
          Saved as version {draft.version}, for {dollars(draft.usage.cost_usd)}. Read it before you activate it.
        </Notice>
      )}
      {draft.status === 'paused' && <Notice tone="warn">The builder has reached a limit. Raise it, or stop it, in {run}.</Notice>}
      {draft.status === 'failed' && (
        <Notice tone="bad">
          Nothing was saved: {draft.error?.message}. See {run}.
        </Notice>
      )}
      {draft.changes?.map((change, i) => (
        <Notice key={i}>{change.message}</Notice>
      ))}
      {draft.findings && draft.findings.length > 0 && <Findings findings={draft.findings} />}
    </>
  );
}
