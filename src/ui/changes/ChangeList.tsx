import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { useMemo, useRef, useState, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import { Fold } from '../controls/Fold';
import { counted, reveal } from '../page/wording';
import { ChangeCounts, ChangeDiff } from './ChangeDiff';
import {
  changesContent,
  entryNote,
  joinMoves,
  openAtFirst,
  verbOf,
  type ShownChange,
} from './describe-change';

/** A longer list scrolls by itself, and renders only the rows in view. */
const MAX_PLAIN_ROWS = 100;
const ROW_HEIGHT = 31;
const OVERSCAN = 10;

interface Props {
  readonly changes: readonly Change[];
  /** Whether even a few diffs start folded. */
  readonly folded?: boolean;
}

/** Every path of a change set, with what happens to it. */
export function ChangeList({ changes, folded = false }: Props): ReactNode {
  const rows = useMemo(() => joinMoves(changes), [changes]);
  const [toggled, setToggled] = useState<ReadonlyMap<string, boolean>>(new Map());
  if (rows.length === 0) return null;
  const open = new Set(
    [...(folded ? [] : openAtFirst(rows)), ...toggled.keys()].filter(
      (path) => toggled.get(path) ?? true,
    ),
  );
  return (
    <div className="change-list">
      {rows.length > 1 && <p className="change-summary">{summaryOf(rows)}</p>}
      <ChangeRows rows={rows} open={open}>
        {(row) => (
          <Fold
            label="Show the diff"
            row={<ChangeRow change={row} />}
            open={open.has(row.path)}
            onToggle={(isOpen) => setToggled(new Map(toggled).set(row.path, isOpen))}
          >
            {changesContent(row) && <ChangeDiff change={row} />}
          </Fold>
        )}
      </ChangeRows>
    </div>
  );
}

export function summaryOf(changes: readonly ShownChange[]): string {
  const verbs = changes.map(verbOf);
  const counts = [...new Set(verbs)].map(
    (verb) =>
      `${verbs.filter((other) => other === verb).length.toLocaleString('en')} ${verb.toLowerCase()}`,
  );
  return `${counted(changes.length, 'path')}: ${counts.join(', ')}`;
}

interface RowsProps {
  readonly rows: readonly ShownChange[];
  /** The paths whose diffs are open. Those stay rendered, in view or not. */
  readonly open: ReadonlySet<string>;
  readonly children: (row: ShownChange) => ReactNode;
}

export function ChangeRows(props: RowsProps): ReactNode {
  const { rows, children } = props;
  if (rows.length > MAX_PLAIN_ROWS) return <ManyRows {...props} />;
  return (
    <ul aria-label="Changes">
      {rows.map((row) => (
        <li key={row.path}>{children(row)}</li>
      ))}
    </ul>
  );
}

function ManyRows({ rows, open, children }: RowsProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const opened = rows.flatMap(({ path }, index) => (open.has(path) ? index : []));
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: OVERSCAN,
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), ...opened])].sort((a, b) => a - b),
  });
  return (
    <div ref={scroller} className="many-changes" role="group" aria-label="All changes" tabIndex={0}>
      <ul aria-label="Changes" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          return (
            row && (
              <li
                key={row.path}
                ref={virtualizer.measureElement}
                data-index={index}
                aria-posinset={index + 1}
                aria-setsize={rows.length}
                style={{ top: start }}
              >
                {children(row)}
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}

interface RowProps {
  readonly change: ShownChange;
  /** Stands in for the counts, where those no longer tell what would land. */
  readonly tag?: string;
}

export function ChangeRow({ change, tag }: RowProps): ReactNode {
  const verb = verbOf(change);
  const note = entryNote(change);
  return (
    <>
      <span className="change-verb" data-verb={verb}>
        {verb}
      </span>{' '}
      <span className="change-path">
        <code>
          {change.movedFrom !== undefined && `${reveal(change.movedFrom)} → `}
          {reveal(change.path)}
        </code>{' '}
        {note && <span className="hint">{note}</span>}
      </span>
      {tag ? (
        <span className="tag">{tag}</span>
      ) : (
        changesContent(change) && <ChangeCounts change={change} />
      )}
    </>
  );
}
