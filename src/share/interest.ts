// Which of a session's changes tell a reader most about it.
import type { Change } from '../fs/change-set';
import type { Entry } from '../fs/tree';
import type { Timeline } from './timeline';

const LOCK_FILE = /(^|\/)(npm-shrinkwrap\.json|go\.sum|[^/]*[.-]lock(b|file|\.json|\.yaml)?)$/;
const GENERATED_FILE = /\.(min\.(js|css)|map|snap|tsbuildinfo|pyc|(gen|generated)\.\w+)$/;
/** Some projects keep source in these, so they count only for files that a program wrote. */
const OUTPUT_FOLDER =
  /(^|\/)(dist|build|out|coverage|vendor|generated|__generated__|\.(next|nuxt|output|svelte-kit|astro))\//;
const MAX_SOURCE_BYTES = 200_000;

const CODE =
  /\.([cm]?[jt]sx?|vue|svelte|astro|html|py|go|rs|java|kt|swift|rb|php|c|h|cc|cpp|cs|sh|sql)$/;
const STYLES = /\.(css|scss|sass|less)$/;
const TEST = /(^|\/)(tests?|__tests__|e2e|spec)[/._]|[._](test|spec)\.\w+$/;
const CONFIGURATION = /(^|\/)\.|\.config\.\w+$|\.d\.ts$/;

/** The paths that the model wrote with an editing tool, and not by running a program. */
export function writtenPaths({ steps }: Pick<Timeline, 'steps'>): Set<string> {
  const edits = steps.filter(({ event }) => event.type === 'tool-result' && !event.command);
  return new Set(edits.flatMap(({ files }) => files.map(([path]) => path)));
}

/**
 * Source comes before styles, tests and the rest. Within each, what the model wrote comes before
 * what a program did, and a file whose size changed more before one whose size changed less.
 */
export function byInterest<Row extends Change>(
  rows: readonly Row[],
  written: ReadonlySet<string>,
): { telling: Row[]; generated: Row[] } {
  function isGenerated({ path, after }: Change): boolean {
    if (LOCK_FILE.test(path) || GENERATED_FILE.test(path)) return true;
    return !written.has(path) && (OUTPUT_FOLDER.test(path) || sizeOf(after) > MAX_SOURCE_BYTES);
  }
  const telling = rows
    .filter((row) => !isGenerated(row))
    .sort(
      (a, b) =>
        rankOf(a) - rankOf(b) ||
        Number(written.has(b.path)) - Number(written.has(a.path)) ||
        growthOf(b) - growthOf(a),
    );
  return { telling, generated: rows.filter(isGenerated) };
}

/** The lower, the more telling: source, styles, tests, other files, and then what is no file. */
export function rankOf({ path, after }: Change): number {
  if (after?.kind !== 'file') return 4;
  if (CONFIGURATION.test(path)) return 3;
  if (CODE.test(path)) return TEST.test(path) ? 2 : 0;
  return STYLES.test(path) ? 1 : 3;
}

function growthOf({ before, after }: Change): number {
  return Math.abs(sizeOf(after) - sizeOf(before));
}

function sizeOf(entry: Entry | null): number {
  return entry?.kind === 'file' ? entry.size : 0;
}
