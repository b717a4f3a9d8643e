import { diffWordsWithSpace } from 'diff';
import type { Snapshot } from '../../fs/snapshot';
import { decodeText } from '../../fs/text';
import { lookup } from '../../fs/tree';
import { Locator, type Match } from '../../search/places';

/** Past this, a file has changed too much to tell where anything went. */
const MAX_DIFF_MS = 200;

/** Where matches that were found in `before` are in `after`. Those whose text is gone are dropped. */
export async function followMatches(
  matches: readonly Match[],
  before: Snapshot,
  after: Snapshot,
): Promise<Match[]> {
  const files = [...new Set(matches.map(({ path }) => path))].map(async (path) => {
    const own = matches.filter((match) => match.path === path);
    if (lookup(before.tree, path) === lookup(after.tree, path)) return own;
    const [old, text] = await Promise.all([textAt(before, path), textAt(after, path)]);
    return old === undefined || text === undefined ? [] : moved(own, path, old, text);
  });
  return (await Promise.all(files)).flat();
}

async function textAt(files: Snapshot, path: string): Promise<string | undefined> {
  const node = lookup(files.tree, path);
  return node?.kind === 'file' ? decodeText(await files.read(node.hash))?.text : undefined;
}

function moved(matches: readonly Match[], path: string, old: string, text: string): Match[] {
  const kept: { from: number; to: number; shift: number }[] = [];
  let [from, shift] = [0, 0];
  for (const part of diffWordsWithSpace(old, text, { timeout: MAX_DIFF_MS }) ?? []) {
    const { length } = part.value;
    if (part.added || part.removed) shift += part.added ? length : -length;
    else kept.push({ from, to: from + length, shift });
    if (!part.added) from += length;
  }

  const locator = new Locator(path, text);
  const lineStarts = [0, ...Array.from(old.matchAll(/\n/g), ({ index }) => index + 1)];
  return matches.flatMap((match) => {
    const offset = (lineStarts[match.line - 1] ?? 0) + match.column - 1;
    const length = match.span[1] - match.span[0];
    const stretch = kept.find((each) => each.from <= offset && offset + length <= each.to);
    return stretch ? { ...match, ...locator.matchAt(offset + stretch.shift, length) } : [];
  });
}
