import { Check, CheckCheck, FileDiff, Undo2 } from 'lucide-react';
import { useCallback, useMemo, type ReactNode } from 'react';
import { splitByMarks, type Split } from '../../fs/kept';
import type { PastChange } from '../../fs/journal';
import type { Hunk, RevertRequest } from '../../fs/merge';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import type { UndoPointSummary } from '../../protocol/history';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { Empty } from '../controls/Empty';
import { Paged } from '../controls/Paged';
import { Segments } from '../controls/Segments';
import { Select } from '../controls/Select';
import { useAgent, usePage, useStore, useView } from '../page/context';
import { useLoaded, type Loaded } from '../page/use-loaded';
import { reveal } from '../page/wording';
import { ChangedFile } from './ChangedFile';
import { summaryOf } from './ChangeList';
import { CommentBox, SendComments } from './Comments';
import { ConflictHint, Conflicts } from './Conflicts';
import type { ShownChange } from './describe-change';
import { DiffLayout } from './diff-layout';
import { KeptFiles } from './KeptFiles';
import { Notes } from './notes';
import { inReadingOrder } from './order';
import { RevertNotice } from './RevertNotice';
import { changesBehind, rowsOf } from './rows';
import { useFollowingTree } from './use-following-tree';
import { useReverting } from './use-reverting';
import './changes-view.css';

const SINCE_IMPORT = 'import';

/** Each open diff is an editor, so a long list starts with only these open. */
const MAX_OPEN_DIFFS = 12;

const LAYOUTS = [
  ['unified', 'Unified'],
  ['split', 'Side by side'],
] as const;

export function ChangesView(): ReactNode {
  // Another tab may have added to the notes while it held the project.
  const holding = useAgent(({ project, readOnly }) => `${project?.id} ${readOnly}`);
  return <WithNotes key={holding} />;
}

function WithNotes(): ReactNode {
  const { commands, view } = usePage();
  const { value: notes, error } = useLoaded(
    useCallback(() => Notes.load(commands, view.report), [commands, view]),
  );
  if (notes) return <Changes notes={notes} />;
  return (
    <div className="changes-body">{error === undefined ? <Loading /> : <Alert>{error}</Alert>}</div>
  );
}

function Changes({ notes }: { readonly notes: Notes }): ReactNode {
  const { commands, view } = usePage();
  const readOnly = useAgent((agent) => agent.readOnly);
  const chosen = useView((state) => state.changesShown);
  const layout = useView((state) => state.diffLayout);
  const list = useFollowingTree(
    useCallback(
      () => Promise.all([commands.listUndoPoints(), commands.listGitBases()]),
      [commands],
    ),
  );
  const [points = [], bases = []] = list.value ?? [];
  // An action leaves the list once its changes add up to nothing.
  const point = points.find(({ id }) => id === chosen);
  const pointId = point?.id ?? null;
  const base = bases.find(({ ref }) => ref === chosen)?.ref;
  const shown = pointId ?? base ?? SINCE_IMPORT;
  const loaded = useFollowingTree<readonly PastChange[]>(
    useCallback(
      () => (base ? commands.changesSince(base) : commands.changesIn(pointId)),
      [commands, base, pointId],
    ),
  );
  const gitignore = useGitignore();
  const isListed = [list, gitignore].every(({ value, error }) => (value ?? error) !== undefined);
  const changes = isListed ? loaded.value : undefined;
  const error = loaded.error ?? list.error;
  const marks = useStore(notes, (state) => state.marks);
  const split = useMemo(
    () => changes && splitByMarks(changes, marks, pointId),
    [changes, marks, pointId],
  );
  const { fresh = [], kept = [] } = split ?? {};
  const reverting = useReverting();
  const revert = (request: RevertRequest): void => reverting.revert({ request, pointId });
  const keep = (request: RevertRequest): void => notes.keep({ ...request, pointId });

  const options = Object.fromEntries([
    [SINCE_IMPORT, 'Since import'],
    ...bases.map(({ ref, label }) => [ref, reveal(label)] as const),
    ...points.map((each) => [each.id, nameOf(each)] as const),
  ]);
  const canChoose = !readOnly && fresh.length > 0;
  return (
    <>
      <div className="changes-bar">
        <Select
          label="Changes to show"
          look="chip"
          value={shown}
          options={options}
          onChange={(changesShown) => view.update({ changesShown })}
        />
        <span className="spacer" />
        <Segments
          label="Layout"
          options={LAYOUTS}
          value={layout}
          onChange={(diffLayout) => view.update({ diffLayout })}
        />
        <button className="button" disabled={!canChoose} onClick={() => revert({ changes: fresh })}>
          <Undo2 /> {kept.length > 0 ? 'Revert the rest' : 'Revert all'}
        </button>
        <button className="button" disabled={!canChoose} onClick={() => keep({ changes: fresh })}>
          <Check /> Keep all
        </button>
      </div>
      <div className="changes-body">
        {error !== undefined && <Alert>{error}</Alert>}
        {error === undefined && !split && <Loading />}
        {split && (
          <DiffLayout key={shown} value={layout}>
            {point ? (
              <Conflicts conflicts={point.conflicts} />
            ) : (
              <ConflictHint points={points} fresh={fresh} />
            )}
            {(!point || fresh.length + kept.length > 0) && (
              <ChangedFiles
                split={split}
                gitignore={gitignore.value ?? ''}
                notes={notes}
                onRevert={revert}
                onKeep={keep}
              />
            )}
            <OtherComments notes={notes} split={split} />
            <KeptFiles changes={kept} notes={notes} />
          </DiffLayout>
        )}
      </div>
      <RevertNotice {...reverting} />
      <SendComments notes={notes} />
    </>
  );
}

/** The text of the root's `.gitignore`. */
function useGitignore(): Loaded<string> {
  const { agent, commands } = usePage();
  return useFollowingTree(
    useCallback(async () => {
      const file = lookup(agent.state.tree, '.gitignore');
      if (file?.kind !== 'file') return '';
      return decodeText(await commands.readContent(file.hash))?.text ?? '';
    }, [agent, commands]),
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
  readonly split: Split<PastChange>;
  readonly gitignore: string;
  readonly notes: Notes;
  readonly onRevert: (request: RevertRequest) => void;
  readonly onKeep: (request: RevertRequest) => void;
}

/** Generated files come last, and start folded. */
function ChangedFiles({ split, gitignore, notes, onRevert, onKeep }: FilesProps): ReactNode {
  const { fresh, kept } = split;
  const { agent } = usePage();
  const { rows, generated } = useMemo(
    () => inReadingOrder(rowsOf(fresh), agent.state.events, gitignore),
    [agent, fresh, gitignore],
  );
  const keptPaths = useMemo(() => new Set(kept.map(({ path }) => path)), [kept]);
  if (rows.length === 0 && kept.length > 0) {
    return (
      <Empty icon={CheckCheck} title="All of it is kept">
        What changes from here on will be shown against the versions that you kept.
      </Empty>
    );
  }
  if (rows.length === 0) {
    return (
      <Empty icon={FileDiff} title="Nothing has changed">
        What you and the agent change will be shown here, to review or revert.
      </Empty>
    );
  }
  const requestFor = (row: ShownChange, hunk?: Hunk): RevertRequest => ({
    changes: hunk ? [row] : changesBehind(row, fresh),
    hunk,
  });
  return (
    <>
      <p className="hint">{summaryOf(rows)}. Click a line’s number to comment on it.</p>
      <Paged items={rows}>
        {(shown) => (
          <ul aria-label="Changed files">
            {shown.map((row, index) => (
              <ChangedFile
                key={row.path}
                change={row}
                notes={notes}
                open={index < MAX_OPEN_DIFFS && !generated.has(row)}
                isSinceKept={keptPaths.has(row.path)}
                onRevert={(hunk) => onRevert(requestFor(row, hunk))}
                onKeep={(hunk) => onKeep(requestFor(row, hunk))}
              />
            ))}
          </ul>
        )}
      </Paged>
    </>
  );
}

/** Those on files that this view does not list. They are sent with the rest, so they must be seen. */
function OtherComments({ notes, split }: Pick<FilesProps, 'notes' | 'split'>): ReactNode {
  const comments = useStore(notes, (state) => state.comments);
  const listed = useMemo(() => new Set(rowsOf(split.fresh).map(({ path }) => path)), [split]);
  const others = comments.filter(({ path }) => !listed.has(path));
  if (others.length === 0) return null;
  return (
    <section className="other-comments" aria-label="Comments on other files">
      <p className="hint">Comments on other files</p>
      {others.map((comment) => (
        <CommentBox key={comment.id} notes={notes} comment={comment} />
      ))}
    </section>
  );
}
