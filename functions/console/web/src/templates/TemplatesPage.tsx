import { useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { templatesQuery } from '../api/queries';
import { NodeIcon } from '../canvas/NodeIcon';
import { Input, Select } from '../form/Labelled';
import { capitalized } from '../ui/format';
import { Page } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { Badge } from '../ui/Status';
import { TemplateDialog } from './TemplateDialog';

export function TemplatesPage(): ReactNode {
  const query = useQuery(templatesQuery);
  const [search, setSearch] = useState('');
  const [category, setCategory] = useState('');
  const [chosen, setChosen] = useState<string>();
  const categories = [...new Set(['', ...(query.data ?? []).map((one) => one.category).toSorted()])];
  const wanted = search.toLowerCase().split(/\s+/);
  return (
    <Page
      title="Templates"
      about="Tested agents and whole workflows to start from."
      actions={
        <>
          <Input label="Search" type="search" value={search} onChange={setSearch} />
          <Select
            label="Category"
            value={category}
            options={categories.map((one) => [one, capitalized(one) || 'All'])}
            onChange={setCategory}
          />
        </>
      }
    >
      <Loaded query={query}>
        {(all) => {
          const found = all.filter(
            (one) =>
              (!category || one.category === category) &&
              wanted.every((word) => [one.name, one.description, one.tags].join(' ').toLowerCase().includes(word)),
          );
          return found.length === 0 ? (
            <div className="card">
              <Empty icon={SearchX} title="No template matches" />
            </div>
          ) : (
            <ul className="gallery" aria-label="Templates">
              {found.map(({ name, kind, description, category, version, built_in, author }) => (
                <li key={name}>
                  <button type="button" className="card choice" onClick={() => setChosen(name)}>
                    <span className="row nowrap">
                      <NodeIcon type={kind === 'workflow' ? 'subflow' : kind} />
                      <strong className="grow cut">{name}</strong>
                      <Badge>{kind}</Badge>
                    </span>
                    <span className="grow">{description}</span>
                    <small className="muted">{[category, version, built_in ? 'built in' : author].filter(Boolean).join(' · ')}</small>
                  </button>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      {chosen && <TemplateDialog name={chosen} onClose={() => setChosen(undefined)} />}
    </Page>
  );
}
