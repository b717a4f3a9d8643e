import type { ReactNode } from 'react';
import type { CallEntry } from '../../session/views/transcript';
import { Fold } from '../controls/Fold';
import { counted } from '../page/wording';
import { StateIcon } from './StateIcon';
import { ToolCard } from './ToolCard';

/** A run of reads, as one row. */
export function ExploredCard({ calls }: { readonly calls: readonly CallEntry[] }): ReactNode {
  const reads = calls.filter(({ call }) => call.name.startsWith('read_')).length;
  const lookups = calls.length - reads;
  const parts = [reads && counted(reads, 'read'), lookups && counted(lookups, 'lookup')];
  const row = (
    <>
      <StateIcon state="done" />
      <span className="tool-title">Explored</span>
      <span className="tool-fact">{parts.filter(Boolean).join(', ')}</span>
    </>
  );
  return (
    <div className="tool-card explored">
      <Fold label="Show what was explored" row={row}>
        {calls.map((entry) => (
          <ToolCard key={entry.id} entry={entry} />
        ))}
      </Fold>
    </div>
  );
}
