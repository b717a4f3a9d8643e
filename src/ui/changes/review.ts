// What the user has chosen of a list of changes that have yet to land, and whether they have seen it.
import type { EditorState } from '@codemirror/state';
import { messageOf } from '../../base/errors';
import type { Bytes } from '../../base/hash';
import { amend, type Amendment } from '../../fs/amend';
import type { Change } from '../../fs/change-set';
import { isWithin, parentOf } from '../../fs/paths';
import { isSameEntry } from '../../fs/tree';
import { Store } from '../page/store';
import { joinMoves, openAtFirst, type ShownChange } from './describe-change';

/** A proposed text with hunks rejected, or edited. */
export interface Edit {
  /** Kept here, so that it outlasts the folding of its diff. */
  readonly state: EditorState;
  readonly bytes: () => Bytes;
}

/** What a diff is given so that it can be amended. The functions must keep their identity. */
export interface Amending {
  readonly edit: Edit | undefined;
  readonly isEditing: boolean;
  readonly onEdit: (edit: Edit | undefined) => void;
  readonly onDrawn: () => void;
}

/** Each is by path. */
interface ReviewState {
  /** Those that will not change: the rejected, and the folders that stay or go with them. */
  readonly left: ReadonlySet<string>;
  readonly edits: ReadonlyMap<string, Edit>;
  readonly open: ReadonlySet<string>;
  /** Open diffs that are still loading. */
  readonly undrawn: ReadonlySet<string>;
}

export class Review extends Store<ReviewState> {
  readonly id = crypto.randomUUID();
  readonly rows: readonly ShownChange[];
  private readonly rejected = new Set<string>();

  /** @param folded Whether even a few diffs start folded. */
  constructor(
    private readonly changes: readonly Change[],
    folded = false,
  ) {
    const rows = joinMoves(changes);
    const open = openAtFirst(folded ? [] : rows);
    super({ left: new Set(), edits: new Map(), open, undrawn: open });
    this.rows = rows;
  }

  isOf(changes: readonly Change[]): boolean {
    if (changes === this.changes) return true;
    return (
      changes.length === this.changes.length &&
      changes.every(({ path, before, after }, index) => {
        const own = this.changes[index];
        return (
          own?.path === path && isSameEntry(own.before, before) && isSameEntry(own.after, after)
        );
      })
    );
  }

  /** Whether every open diff of what would land has been drawn. Until then, nothing may approve. */
  get isDrawn(): boolean {
    const { undrawn, left } = this.state;
    return [...undrawn].every((path) => left.has(path));
  }

  /** A folder's row stands for all below it, and a move's for both its ends. */
  accept(row: ShownChange, isAccepted: boolean): void {
    const below = this.rows.filter((other) => endsOf(other).some((end) => isWithin(end, row.path)));
    const paths = new Set(below.flatMap(endsOf));
    // What is accepted needs the folders above it. A set's loop also visits what is added to it.
    if (isAccepted) for (const path of paths) paths.add(parentOf(path));
    this.choose(paths, isAccepted);
  }

  acceptAll(isAccepted: boolean): void {
    this.choose(this.rows.flatMap(endsOf), isAccepted);
  }

  setEdit(path: string, edit: Edit | undefined): void {
    const edits = new Map(this.state.edits);
    if (edit) edits.set(path, edit);
    else edits.delete(path);
    this.update({ edits });
  }

  setOpen(path: string, isOpen: boolean): void {
    const { open, undrawn } = this.state;
    if (open.has(path) === isOpen) return;
    this.update({ open: toggled(open, path, isOpen), undrawn: toggled(undrawn, path, isOpen) });
  }

  markDrawn(path: string): void {
    this.update({ undrawn: toggled(this.state.undrawn, path, false) });
  }

  /** Throws if an edit cannot be written in its file's encoding. */
  amendments(): Amendment[] {
    const { left, edits } = this.state;
    const edited = [...edits].filter(([path]) => !left.has(path));
    return [
      ...rejections(left),
      ...edited.map(([path, { bytes }]) => {
        try {
          return { path, bytes: bytes() };
        } catch (cause) {
          throw new Error(`Your edit of ${path} cannot be written. ${messageOf(cause)}`, { cause });
        }
      }),
    ];
  }

  private choose(paths: Iterable<string>, isAccepted: boolean): void {
    for (const path of paths) {
      if (isAccepted) this.rejected.delete(path);
      else this.rejected.add(path);
    }
    // The rows show what the worker's own function makes of it. Half a move would lose a file.
    let [left, count] = [this.rejected, -1];
    while (left.size !== count) {
      count = left.size;
      const { changes } = amend({ changes: this.changes, contents: new Map() }, rejections(left));
      const landing = new Set(changes.map(({ path }) => path));
      const ends = this.rows.map(endsOf).filter((both) => both.some((end) => !landing.has(end)));
      left = new Set(ends.flat());
    }
    this.update({ left });
  }
}

function endsOf({ path, movedFrom }: ShownChange): string[] {
  return movedFrom === undefined ? [path] : [path, movedFrom];
}

function rejections(paths: Iterable<string>): Amendment[] {
  return [...paths].map((path) => ({ path, bytes: null }));
}

function toggled(set: ReadonlySet<string>, item: string, isIn: boolean): Set<string> {
  const copy = new Set(set);
  if (isIn) copy.add(item);
  else copy.delete(item);
  return copy;
}
