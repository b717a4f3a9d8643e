import { Listeners, type Unsubscribe } from '../../base/listeners';
import { unlessAborted } from '../../base/waiting';

const DISPLACED =
  'Ended: it ran on a copy of the project, and this runtime can show only one set of files at a time.';

interface Nested {
  readonly parent: Nested | null;
}

/** The programs of one line. */
export interface TurnTaker {
  readonly mount: Nested;
  readonly isLasting: boolean;
  /** Set for a service that has no work, and so is the least likely to have written. */
  readonly held?: object | null;
  readonly events: { add(listener: () => void): Unsubscribe };
  stop(reason: string): Promise<void>;
}

/**
 * Shares out a runtime that has one file system, and does not say who wrote to it. Lines that will
 * end take it one at a time. Jobs stay, and have it in between.
 */
export class Turns<Group extends TurnTaker> {
  /** A group is here once for each of its programs. */
  private readonly present: Group[] = [];
  private readonly changes = new Listeners<void>();

  /** The group whose files are shown, and whose every change is taken to be. */
  get current(): Group | undefined {
    const { present } = this;
    const line = present.findLast((group) => !group.isLasting);
    return line ?? present.findLast((group) => !group.held) ?? present.at(-1);
  }

  /** Waits for the group's turn, and gives what ends it. */
  async enter(group: Group, signal: AbortSignal): Promise<() => void> {
    for (let other; (other = this.obstacleTo(group));) {
      if (other.isLasting) void other.stop(DISPLACED);
      await unlessAborted(nextOf(this.changes, other.events), signal);
    }
    this.present.push(group);
    return () => {
      this.present.splice(this.present.lastIndexOf(group), 1);
      this.changes.emit();
    };
  }

  private obstacleTo(group: Group): Group | undefined {
    if (!group.isLasting && this.present.includes(group)) return undefined;
    return this.present.find((other) => {
      if (other === group) return false;
      // What a fork's job wrote could land on a branch that it must never reach.
      if (other.isLasting) return !descendsFrom(group.mount, other.mount);
      // A line may be waiting for the job that it started.
      return !group.isLasting || other.mount !== group.mount;
    });
  }
}

function nextOf(...sources: TurnTaker['events'][]): Promise<void> {
  return new Promise((resolve) => {
    const subscriptions = sources.map((source) =>
      source.add(() => {
        for (const unsubscribe of subscriptions) unsubscribe();
        resolve();
      }),
    );
  });
}

function descendsFrom(mount: Nested | null, ancestor: Nested): boolean {
  return mount !== null && (mount === ancestor || descendsFrom(mount.parent, ancestor));
}
