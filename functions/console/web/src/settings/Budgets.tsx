import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Coins } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { api, ask } from '../api/client';
import { useMay } from '../api/session';
import type { Api } from '../api/types';
import { Select } from '../form/Labelled';
import { Bars } from '../ui/Bars';
import { dollars, plural } from '../ui/format';
import { Section } from '../ui/layout';
import { Empty, Loaded, Notice } from '../ui/states';
import { Badge } from '../ui/Status';
import { Table } from '../ui/Table';
import { WorkspaceForm } from './WorkspaceForm';

const breaches = { alert: 'Runs go on', pause: 'Runs pause', block: 'Runs pause, and new ones are refused' };

export function Budgets(): ReactNode {
  const [days, setDays] = useState(30);
  const mayAdminister = useMay('administer');
  const spend = useQuery({
    queryKey: ['spend', days],
    queryFn: () => ask(api.GET('/spend', { params: { query: { days } } })),
    placeholderData: keepPreviousData,
  });
  const months = useQuery({ queryKey: ['budgets'], queryFn: async () => (await ask(api.GET('/budgets'))).items ?? [] });
  return (
    <>
      <Section
        title="Spend"
        actions={<Select label="Period" value={days} onChange={setDays} options={[7, 30, 90].map((n) => [n, `Last ${n} days`])} />}
      >
        <div className="card stack padded">
          <Loaded query={spend}>{(found) => <Spend spend={found} days={days} today={spend.dataUpdatedAt} />}</Loaded>
        </div>
      </Section>
      <Section title="This month">
        <Loaded query={months}>
          {(rows) => (
            <Table
              label="Budgets"
              rows={rows}
              id={(month) => month.account}
              empty={<Empty icon={Coins} title="No monthly budget is set" />}
              columns={[
                {
                  title: 'Budget',
                  cell: (month) => (
                    <>
                      {month.account} {month.used_up && <Badge tone="bad">Used up</Badge>}
                    </>
                  ),
                },
                {
                  title: 'Used',
                  cell: (month) => (
                    <meter
                      aria-label={`Used of ${month.account}`}
                      max={month.monthly_usd}
                      high={month.monthly_usd * 0.8}
                      optimum={0}
                      value={month.spent_usd}
                    />
                  ),
                },
                { title: 'Spent', kind: 'number', cell: (month) => `${dollars(month.spent_usd)} of ${dollars(month.monthly_usd)}` },
                { title: 'Once it is used up', cell: (month) => breaches[month.on_breach] },
              ]}
            />
          )}
        </Loaded>
      </Section>
      {mayAdminister && <WorkspaceForm keys={['budgets']} />}
    </>
  );
}

const dayLength = 86_400_000;

function Spend({ spend, days, today }: { spend: Api['Spend']; days: number; today: number }): ReactNode {
  const items = spend.days ?? [];
  if (items.length === 0) return <Empty icon={Coins} title="No runs in this period" />;
  const sum = (some: Api['DaySpend'][], key: 'cost_usd' | 'runs') => some.reduce((total, item) => total + item[key], 0);
  const last = Math.max(today, Date.parse(items.at(-1)?.day ?? ''));
  const columns = Array.from({ length: days }, (_, i) => {
    const day = new Date(last - (days - 1 - i) * dayLength).toISOString().slice(0, 10);
    return {
      day,
      usd: sum(
        items.filter((item) => item.day === day),
        'cost_usd',
      ),
    };
  });
  const most = Math.max(...columns.map(({ usd }) => usd));
  const workflows = [...Map.groupBy(items, (item) => item.workflow)].map(([name, some]) => ({
    name,
    usd: sum(some, 'cost_usd'),
    note: plural(sum(some, 'runs'), 'run'),
  }));
  return (
    <>
      <p>
        <strong className="figure">{dollars(sum(items, 'cost_usd'))}</strong>{' '}
        <span className="muted">in {plural(sum(items, 'runs'), 'run')}, by the day (UTC) on which each started</span>
      </p>
      {spend.partial && <Notice tone="warn">There are too many runs to add up, so the oldest days are too low.</Notice>}
      <div className="stack tight">
        <small className="muted">{dollars(most)}</small>
        <ul className="columns" aria-label="Spend by day">
          {columns.map(({ day, usd }) => (
            <li key={day} title={`${day}: ${dollars(usd)}`} aria-label={`${day}: ${dollars(usd)}`}>
              <span style={{ height: `${(usd / (most || 1)) * 100}%` }} />
            </li>
          ))}
        </ul>
        <div className="row muted small">
          <span className="grow">{columns[0]?.day}</span>
          {columns.at(-1)?.day}
        </div>
      </div>
      <Bars label="Spend by workflow" bars={workflows.filter(({ usd }) => usd > 0)} />
    </>
  );
}
