import { FileDiff, Undo2 } from 'lucide-react';
import { useCallback, useMemo, type ReactNode } from 'react';
import type { Change } from '../../fs/change-set';
import type { RevertRequest } from '../../fs/merge';
import type { UndoPointSummary } from '../../protocol/history';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { Empty } from '../controls/Empty';
import { Paged } from '../controls/Paged';
import { Segments } from '../controls/Segments';
import { Select } from '../controls/Select';
import { useAgent, usePage, useView } from '../page/context';
import { reveal } from '../page/wording';
import { ChangedFile } from './ChangedFile';
import { summaryOf } from './ChangeList';
import { Conflicts } from './Conflicts';
import { DiffLayout } from './diff-layout';
import { RevertNotice } from './RevertNotice';
import { changesBehind, rowsOf } from './rows';
import { useFollowingTree } from './use-following-tree';
import { useReverting } from './use-reverting';
import './changes-view.css';

const SINCE_IMPORT = 'import';

/** Each open diff is an editor, so a long list starts with only these open. */
const MAX_OPEN_DIFFS = 12;
/** These start folded: what an install or a build writes would bury the real changes. */
const GENERATED = /(?:^|\/)(?:dist\/|(?:package-lock\.json|pnpm-lock\.yaml|yarn\.lock)$)/;

const LAYOUTS = [
  ['unified', 'Unified'],
  ['split', 'Side by side'],
] as const;

export function ChangesView(): ReactNode {
  const { commands, view } = usePage();
  const readOnly = useAgent((agent) => agent.readOnly);
  const chosen = useView((state) => state.undoPoint);
  const layout = useView((state) => state.diffLayout);
  const list = useFollowingTree(useCallback(() => commands.listUndoPoints(), [commands]));
  const points = list.value;
  // An action leaves the list once its changes add up to nothing.
  const point = points?.find(({ id }) => id === chosen);
  const pointId = point?.id ?? null;
  const shown = pointId ?? SINCE_IMPORT;
  const loaded = useFollowingTree(
    useCallback(() => commands.changesIn(pointId), [commands, pointId]),
  );
  const isListed = points !== undefined || list.error !== undefined;
  const changes = isListed ? loaded.value : undefined;
  const error = loaded.error ?? list.error;
  const reverting = useReverting();
  const revert = (request: RevertRequest): void => reverting.revert({ request, pointId });

  const options = Object.fromEntries([
    [SINCE_IMPORT, 'Since import'],
    ...(points ?? []).map((point) => [point.id, nameOf(point)] as const),
  ]);
  return (
    <>
      <div className="changes-bar">
        <Select
          label="Changes to show"
          look="chip"
          value={shown}
          options={options}
          onChange={(id) => view.update({ undoPoint: id === SINCE_IMPORT ? null : id })}
        />
        <span className="spacer" />
        <Segments
          label="Layout"
          options={LAYOUTS}
          value={layout}
          onChange={(diffLayout) => view.update({ diffLayout })}
        />
        <button
          className="button"
          disabled={readOnly || !changes?.length}
          onClick={() => revert({ changes: changes ?? [] })}
        >
          <Undo2 /> Revert all
        </button>
      </div>
      <div className="changes-body">
        {error !== undefined && <Alert>{error}</Alert>}
        {error === undefined && !changes && <Loading />}
        {changes && (
          <DiffLayout value={layout}>
            {point && <Conflicts conflicts={point.conflicts} />}
            {(!point || changes.length > 0) && (
              <ChangedFiles key={shown} changes={changes} onRevert={revert} />
            )}
          </DiffLayout>
        )}
      </div>
      <RevertNotice {...reverting} />
    </>
  );
}

function nameOf({ label, time, isTurn, isOutside, conflicts }: UndoPointSummary): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const when = date.toLocaleString([], {
    timeStyle: 'short',
    dateStyle: isToday ? undefined : 'medium',
  });
  return `${isTurn ? 'Turn' : isOutside ? 'Outside' : 'You'}: ${reveal(label)} · ${when}${conflicts.length > 0 ? ' · conflict' : ''}`;
}

interface FilesProps {
  readonly changes: readonly Change[];
  readonly onRevert: (request: RevertRequest) => void;
}

function ChangedFiles({ changes, onRevert }: FilesProps): ReactNode {
  const rows = useMemo(() => rowsOf(changes), [changes]);
  if (rows.length === 0) {
    return (
      <Empty icon={FileDiff} title="Nothing has changed">
        What you and the agent change will be shown here, to review or revert.
      </Empty>
    );
  }
  return (
    <>
      <p className="hint">{summaryOf(rows)}</p>
      <Paged items={rows}>
        {(shown) => (
          <ul aria-label="Changed files">
            {shown.map((row, index) => (
              <ChangedFile
                key={row.path}
                change={row}
                open={index < MAX_OPEN_DIFFS && !GENERATED.test(row.path)}
                onRevert={(hunk) =>
                  onRevert({ changes: hunk ? [row] : changesBehind(row, changes), hunk })
                }
              />
            ))}
          </ul>
        )}
      </Paged>
    </>
  );
}
