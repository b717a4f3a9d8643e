import { Download, ScrollText } from 'lucide-react';
import { useCallback, useMemo, useState, type ReactNode } from 'react';
import { auditOf, filterAudit, toJsonLines, type AuditRecord } from '../../session/views/audit';
import { useFollowingTree } from '../changes/use-following-tree';
import { Empty } from '../controls/Empty';
import { Paged } from '../controls/Paged';
import { useAgent, usePage } from '../page/context';
import { download } from '../page/download';
import { counted, reveal } from '../page/wording';
import './audit.css';

const COLUMNS = ['Time', 'Tool', 'Targets', 'Decision', 'Outcome'];

/** Enough of a hash to tell versions apart. The export has all of it. */
const SHORT_HASH = 8;

export function AuditView(): ReactNode {
  const events = useAgent((agent) => agent.events);
  const [query, setQuery] = useState('');
  const { commands } = usePage();
  const conversationId = useAgent((agent) => agent.project && agent.conversationId);
  const { value: journal } = useFollowingTree(
    useCallback(
      async () => (conversationId ? commands.journalOf(conversationId) : []),
      [commands, conversationId],
    ),
  );
  const all = useMemo(() => auditOf(events, journal), [events, journal]);
  const records = useMemo(() => filterAudit(all, query), [all, query]);

  if (all.length === 0) {
    return (
      <Empty icon={ScrollText} title="No actions yet">
        Every action of this conversation will be listed here, with who allowed it and what it
        changed.
      </Empty>
    );
  }

  function exportRecords(): void {
    download(new File([toJsonLines(records)], 'audit.jsonl', { type: 'application/jsonl' }));
  }

  return (
    <div className="layer audit">
      <div className="audit-bar">
        <input
          type="search"
          aria-label="Filter actions"
          placeholder="Filter by tool, path, decision or hash"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <span className="hint">
          {records.length} of {counted(all.length, 'action')}
        </span>
        <button className="button" onClick={exportRecords}>
          <Download /> Download JSON Lines
        </button>
      </div>
      <div className="audit-table" tabIndex={0}>
        <Paged items={records.toReversed()}>
          {(shown) => (
            <table aria-label="Actions">
              <thead>
                <tr>
                  {COLUMNS.map((column) => (
                    <th key={column}>{column}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {shown.map((record) => (
                  <AuditRow key={record.id} record={record} />
                ))}
              </tbody>
            </table>
          )}
        </Paged>
      </div>
    </div>
  );
}

function AuditRow({ record }: { readonly record: AuditRecord }): ReactNode {
  const short = (image: string | null): string =>
    image?.replace(/^[\da-f]{64}$/, (hash) => hash.slice(0, SHORT_HASH)) ?? 'none';
  const changed = new Set(record.changes.map(({ path }) => path));
  const others = record.targets.filter((target) => !changed.has(target));
  return (
    <tr>
      <td className="hint">
        <time dateTime={record.time} title={new Date(record.time).toLocaleString()}>
          {new Date(record.time).toLocaleTimeString()}
        </time>
      </td>
      <td>
        <code>{reveal(record.tool)}</code>
        <p className="hint">{[record.class, record.tier].filter(Boolean).join(' · ')}</p>
      </td>
      <td className="audit-wide">
        <code>{reveal(others.join(', '))}</code>
        <Paged items={record.changes}>
          {(shown) =>
            shown.map(({ path, before, after }) => (
              <p key={path} className="hint">
                {reveal(`${path}: ${short(before)} → ${short(after)}`)}
              </p>
            ))
          }
        </Paged>
      </td>
      <td>
        <span className={record.decision === 'denied' ? 'danger-text' : undefined}>
          {record.decision ?? 'none'}
        </span>
        <p className="hint">
          {[record.by, record.scope, record.detail].filter(Boolean).join(' · ')}
        </p>
      </td>
      <td>
        {record.outcome}
        {Boolean(record.exitCode) && <p className="hint">exit {record.exitCode}</p>}
      </td>
    </tr>
  );
}
