import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api, ask, bundle } from '../api/client';
import type { Source } from '../api/types';
import { CopyButton } from '../ui/Button';
import { Code } from '../ui/Code';
import { Loaded } from '../ui/states';
import { useSettled } from '../ui/useSettled';

export function AslPanel({ source }: { source: Source }): ReactNode {
  const settled = useSettled(source);
  const query = useQuery({
    queryKey: ['asl', settled],
    queryFn: async () => JSON.stringify(await ask(api.POST('/compile', bundle(settled))), null, 2),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(asl) => (
        <div className="source">
          <div className="row nowrap">
            <p className="grow muted small">What Step Functions runs. A stack fills in its own functions.</p>
            <CopyButton text={asl} what="the ASL" />
          </div>
          <Code label="ASL" text={asl} />
        </div>
      )}
    </Loaded>
  );
}
