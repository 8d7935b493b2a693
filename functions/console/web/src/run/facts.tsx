import type { ReactNode } from 'react';
import type { Api } from '../api/types';
import { count, dollars } from '../ui/format';
import { Notice } from '../ui/states';
import { Text } from '../ui/Value';

export const costOf = ({ cost_usd, unpriced }: Api['Usage']): string => dollars(cost_usd) + (unpriced ? ' and unpriced calls' : '');

export const tokensOf = ({ input_tokens, output_tokens }: Api['Usage']): string =>
  input_tokens + output_tokens > 0 ? `${count(input_tokens)} in, ${count(output_tokens)} out` : '';

export const usageFacts = (usage: Api['Usage']): Record<string, string> => ({ Cost: costOf(usage), Tokens: tokensOf(usage) });

export function ErrorNotice({ error }: { error?: Api['Error'] }): ReactNode {
  return (
    error && (
      <Notice tone="bad">
        <Text text={error.message} />
        <p className="small mono">{[error.node, error.code].filter(Boolean).join(' · ')}</p>
      </Notice>
    )
  );
}
