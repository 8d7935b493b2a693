import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, ask, bundle } from '../api/client';
import type { Api, Finding } from '../api/types';
import { Bars } from '../ui/Bars';
import { Findings } from '../ui/Findings';
import { dollars, plural } from '../ui/format';
import { Facts, Section } from '../ui/layout';
import { Loaded, Notice } from '../ui/states';
import { useSettled } from '../ui/useSettled';
import type { Work } from './useWork';

export function AuditPanel({ work: { source, saved, unsaved }, onPick }: { work: Work; onPick: (finding: Finding) => void }): ReactNode {
  const settled = useSettled(source);
  const path = saved && !unsaved ? { name: saved.workflow, n: saved.version } : undefined;
  const query = useQuery({
    queryKey: ['audit', path ?? settled],
    queryFn: () => ask(path ? api.GET('/workflows/{name}/versions/{n}/audit', { params: { path } }) : api.POST('/audit', bundle(settled))),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ findings, cost }) => {
        const blockers = findings?.filter((finding) => finding.severity === 'error').length ?? 0;
        return (
          <div className="stack padded">
            {blockers === 0 ? (
              <Notice tone="good">The audit passes. This can be activated.</Notice>
            ) : (
              <Notice tone="warn">
                {cost ? `It cannot be activated, for ${plural(blockers, 'reason')}.` : 'The audit runs once the workflow is valid.'}
              </Notice>
            )}
            {findings && findings.length > 0 && <Findings findings={findings} onPick={onPick} />}
            {cost && <Cost cost={cost} />}
          </div>
        );
      }}
    </Loaded>
  );
}

function Cost({ cost }: { cost: Api['Cost'] }): ReactNode {
  const bars = (cost.nodes ?? []).map((node) => ({
    name: node.guardrail ? `${node.node} (${node.guardrail})` : node.node,
    usd: node.expected_usd,
    note: node.unpriced ? `${node.model} has no price` : `${node.model}, at worst ${dollars(node.worst_case_usd)}`,
  }));
  return (
    <Section title="Cost of one run">
      <Facts
        facts={{
          Expected: dollars(cost.expected_usd),
          'Worst case': dollars(cost.worst_case_usd),
          Cap: cost.max_cost_usd === undefined ? 'None' : dollars(cost.max_cost_usd),
          'AWS charges': `${dollars(cost.aws_expected_usd)} to ${dollars(cost.aws_worst_case_usd)}`,
        }}
      />
      <Bars label="Expected cost by node" bars={bars} />
    </Section>
  );
}
