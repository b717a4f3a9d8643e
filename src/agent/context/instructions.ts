// Finds the project's instructions: at its root for every turn, and in a subfolder once the model
// touches that. They go into the log, which is how the transcript shows them.
import { isAlike } from '../../base/alike';
import { joinPath, parentOf } from '../../fs/paths';
import { pathIfAny, resolvePath } from '../../fs/resolve';
import type { Snapshot } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import { mentionsIn, withoutCode } from '../../session/content/mentions';
import type { InstructionFile, SessionEvent, ToolCall } from '../../session/events';
import { threadOf } from '../../session/views/thread';
import type { Settings } from '../../settings/settings';
import { readable } from '../knowledge/readable';
import { argumentsOf } from '../pipeline/arguments';
import type { ProjectSecrets } from '../secrets/project-secrets';
import { pathsIn } from '../tools/seen';
import type { Turn } from '../turn/turn';

/** Of each group, the first that says something is used: a CLAUDE.md beside an AGENTS.md repeats it. */
const PLACES = [['AGENTS.md', 'CLAUDE.md'], ['.claude/CLAUDE.md']];
/** As deep as Claude Code follows imports. */
const MAX_HOPS = 5;
const MAX_FILES = 30;
/** For one folder's files together: about 6,000 tokens. The model is told where to read on. */
const MAX_LENGTH = 24_000;
/** A line that renames or formats a whole repository must not bring in every folder's at once. */
const MAX_FOLDERS_A_STEP = 6;

/** Logs the root's instructions, unless they are as the log has them. They go in the briefing. */
export async function loadRootInstructions(turn: Turn): Promise<void> {
  const files = await instructionsIn('', turn, []);
  if (isAlike(files, rootInstructionsOf(turn.log.branch()))) return;
  await turn.log.append({ type: 'instructions', folder: '', files });
}

export function rootInstructionsOf(branch: readonly SessionEvent[]): readonly InstructionFile[] {
  return lastLoaded(branch, '');
}

/** Logs the instructions that an agent lacks for the folders that it has just touched. */
export async function loadNestedInstructions(turn: Turn, agent?: string): Promise<void> {
  const { log, branch } = turn;
  const events = log.branch();
  const lastReply = events.findLastIndex(
    (event) => event.type === 'reply' && event.agent === agent,
  );
  const recent = threadOf(events.slice(Math.max(0, lastReply)), agent);
  const folders = foldersTouched(recent, branch.tree).filter((folder) =>
    PLACES.flat().some((name) => exists(branch.tree, joinPath(folder, name))),
  );
  if (folders.length === 0) return;
  const remembered = uncompacted(threadOf(events, agent));
  let room = MAX_FOLDERS_A_STEP;
  for (const folder of folders) {
    const files = await instructionsIn(folder, turn, rootInstructionsOf(events));
    if (files.length === 0 || isAlike(files, lastLoaded(remembered, folder))) continue;
    await log.append({ type: 'instructions', agent, folder, files });
    if (--room === 0) return;
  }
}

function lastLoaded(events: readonly SessionEvent[], folder: string): readonly InstructionFile[] {
  const loaded = events.filter((event) => event.type === 'instructions');
  return loaded.findLast((event) => event.folder === folder)?.files ?? [];
}

/** What a compaction has pruned or summarised is sent again when it is next needed. */
function uncompacted(thread: readonly SessionEvent[]): readonly SessionEvent[] {
  const covered = new Set(thread.map((event) => event.type === 'compaction' && event.through));
  return thread.slice(thread.findLastIndex(({ id }) => covered.has(id)) + 1);
}

/** The subfolders that hold what the events named, the outer ones first. */
function foldersTouched(events: readonly SessionEvent[], tree: Tree): string[] {
  const folders = new Set<string>();
  for (const written of new Set(events.flatMap(pathsNamed))) {
    const path = normal(tree, written);
    let folder = lookup(tree, path)?.kind === 'directory' ? path : parentOf(path);
    for (; folder && !folders.has(folder); folder = parentOf(folder)) folders.add(folder);
  }
  return [...folders].sort();
}

function pathsNamed(event: SessionEvent): string[] {
  switch (event.type) {
    case 'user-message':
    case 'steering':
      return (event.attachments ?? []).flatMap(({ kind, name }) => (kind === 'file' ? name : []));
    case 'reply':
      return event.calls.flatMap(placesOf);
    case 'tool-result':
      return [...(event.seen ?? []), ...event.changes].map(({ path }) => path);
    default:
      return [];
  }
}

/** A result names only files, so the folders that a call lists, searches or runs in come from here. */
function placesOf(call: ToolCall): string[] {
  const input = argumentsOf(call);
  const [path = '', command = '', cwd = ''] = [input.path, input.command, input.cwd].map((value) =>
    typeof value === 'string' ? value : '',
  );
  return [path, cwd, ...pathsIn(command, cwd)];
}

/** The root stands for a path that leads out of the project. */
function normal(tree: Tree, written: string): string {
  return pathIfAny(tree, written) ?? '';
}

function exists(tree: Tree, written: string): boolean {
  return lookup(tree, normal(tree, written))?.kind === 'file';
}

/** @param known What the model has anyway, and is not sent twice. */
async function instructionsIn(
  folder: string,
  { branch, knowledge: { secrets }, settings }: Turn,
  known: readonly InstructionFile[],
): Promise<InstructionFile[]> {
  await secrets.learn(branch);
  const reader = new Reader(branch, settings(), secrets, known);
  for (const names of PLACES) {
    for (const name of names) {
      if (await reader.add(joinPath(folder, name))) break;
    }
  }
  return reader.files;
}

/** Gathers files with all that they import, within the rules and within one bound. */
class Reader {
  readonly files: InstructionFile[] = [];
  /** By their paths after symlinks. */
  private readonly met: Set<string>;
  private room = MAX_LENGTH;

  constructor(
    private readonly project: Snapshot,
    private readonly settings: Settings,
    private readonly secrets: ProjectSecrets,
    known: readonly InstructionFile[],
  ) {
    this.met = new Set(known.map(({ path }) => normal(project.tree, path)));
  }

  /** Gives whether the file says something. */
  async add(written: string, hops = 0): Promise<boolean> {
    const { tree } = this.project;
    const target = normal(tree, written);
    const node = lookup(tree, target);
    if (node?.kind !== 'file' || this.met.has(target) || this.files.length >= MAX_FILES)
      return false;
    this.met.add(target);

    const path = resolvePath(tree, written, 'keep');
    const found = readable(tree, written, this.settings);
    if ('refusal' in found) return this.withhold(path, found.refusal);
    if (this.secrets.files.has(target)) return this.withhold(path, 'Not sent: it holds secrets.');
    const decoded = decodeText(await this.project.read(node.hash));
    if (!decoded) return this.withhold(path, 'Not sent: it is not text.');
    const text = this.secrets.mask(decoded.text.replace(/\r\n?/g, '\n').trimEnd());
    if (!text) return false;

    this.files.push({ path, text: this.fitted(path, text) });
    for (const imported of hops < MAX_HOPS ? importsOf(text, parentOf(target), tree) : []) {
      await this.add(imported, hops + 1);
    }
    return true;
  }

  private withhold(path: string, why: string): false {
    this.files.push({ path, text: why, withheld: true });
    return false;
  }

  private fitted(path: string, text: string): string {
    const kept = text.slice(0, this.room).toWellFormed();
    this.room -= kept.length;
    if (kept.length === text.length) return kept;
    return `${kept}\n[Capped. For the rest, read ${path} from line ${kept.split('\n').length}.]`;
  }
}

/** An `@path` outside code, from the file's own folder or else from the root. `@scope/package` is no file. */
function importsOf(text: string, folder: string, tree: Tree): string[] {
  const placeOf = (path: string): string | undefined =>
    [joinPath(folder, path), path].find((each) => exists(tree, each));
  return mentionsIn(withoutCode(text), (path) => placeOf(path) !== undefined).flatMap(
    ({ path }) => placeOf(path) ?? [],
  );
}
