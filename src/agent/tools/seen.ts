// Which version of a file a model last saw. It is read from the log, and so outlasts a reload.
import type { Hash } from '../../base/hash';
import type { Change } from '../../fs/change-set';
import { linesOf } from '../../fs/line-endings';
import { joinPath } from '../../fs/paths';
import { pathIfAny } from '../../fs/resolve';
import type { Snapshot } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import { lookup, type Tree, type TreeNode, type Entry } from '../../fs/tree';
import type { EventOf, SessionEvent } from '../../session/events';
import { callsOf, resultsOf } from '../../session/views/results';
import { threadOf } from '../../session/views/thread';

/** Starts the refusal that gives a model a file's newer version. */
export const CHANGED_SINCE = 'Nothing was written: this file has changed since you last saw it.';

type Seen = NonNullable<EventOf<'tool-result'>['seen']>;

/** The versions of those of `written` that are files. */
export function versionsOf(tree: Tree, written: Iterable<string>): Seen {
  return [...new Set(written)].flatMap((each) => {
    const path = pathIfAny(tree, each) ?? '';
    const hash = hashIn(lookup(tree, path));
    return hash ? [{ path, hash }] : [];
  });
}

/** The words of a shell line, as paths. `cat a.txt` reads a file as well as a tool does. */
export function pathsIn(line: string, cwd: string): string[] {
  return [...line.matchAll(/'([^']+)'|"([^"]+)"|[^\s'"<>|;&()]+/g)]
    .map(([whole, single, double]) => single ?? double ?? whole)
    .map((word) => (word.startsWith('/') ? word : joinPath(cwd, word)));
}

interface Files extends Pick<Snapshot, 'read'> {
  /** The tree that a message was sent on. */
  treeAt(hash: Hash): Promise<Tree>;
}

/**
 * The version of a file that the maker of a call has in mind, if it has ever looked. That is the
 * first that it met, moved on by its own changes and by each later one that it was shown whole.
 */
export async function lastSeen(
  events: readonly SessionEvent[],
  callId: string,
  path: string,
  files: Files,
): Promise<Hash | undefined> {
  const reply = events.findLast((event) => callsOf(event).some(({ id }) => id === callId));
  const thread = threadOf(events, reply?.type === 'reply' ? reply.agent : undefined);
  const results = resultsOf(thread);
  let known: Hash | undefined;
  /** What was known of the project itself when a dry run began. */
  let outside: { readonly known: Hash | undefined } | undefined;
  /** The model wrote this call before it had the results of its neighbours. */
  let isUnread = false;

  async function see(hash: Hash | undefined, text: string): Promise<void> {
    if (!hash || hash === known || isUnread) return;
    const isTold = !known || text.startsWith(CHANGED_SINCE);
    if (isTold || showsAll(text, await files.read(hash))) known = hash;
  }

  function make(changes: readonly Change[]): void {
    const change = changes.find((each) => each.path === path);
    if (!change) return;
    // An edit on top of another's change leaves that change unseen.
    const [before, after] = [hashIn(change.before), hashIn(change.after)];
    if (!known || !before || !after || before === known) known = after;
  }

  for (const event of thread) {
    isUnread ||= event === reply;
    if (event.type === 'user-message') {
      if (outside && !event.dryRun) ({ known } = outside);
      outside = event.dryRun ? (outside ?? { known }) : undefined;
      const file = event.attachments?.find(({ name, withheld }) => name === path && !withheld);
      if (file && event.tree) {
        await see(hashIn(lookup(await files.treeAt(event.tree), path)), file.text);
      }
    } else if (event.type === 'tool-result') {
      await see(event.seen?.find((each) => each.path === path)?.hash, event.text);
      make(results.get(event.callId)?.changes ?? []);
    } else if (event.type === 'proposal') {
      if (outside) ({ known } = outside);
      outside = undefined;
    } else if (event.type === 'proposal-settled') {
      // A dry run that is continued supersedes its proposal, and has its changes again.
      if (!event.applied && !(event.isSuperseded && outside)) continue;
      const proposal = thread.find(({ id }) => id === event.proposal);
      if (proposal?.type === 'proposal') make(proposal.changes);
    }
  }
  return known;
}

function hashIn(node: TreeNode | Entry | null | undefined): Hash | undefined {
  return node?.kind === 'file' ? node.hash : undefined;
}

function showsAll(shown: string, bytes: Uint8Array): boolean {
  let at = 0;
  return linesOf(decodeText(bytes)?.text.toWellFormed() ?? '').every((line) => {
    const found = shown.indexOf(line, at);
    at = found + line.length;
    return found >= 0;
  });
}
