import { joinPath, nameOf, PROJECT_ROOT } from '../../../fs/paths';
import { lookup, type Tree } from '../../../fs/tree';
import { readArguments } from './options';
import { folderAt, isInProject, resolvePlace } from './places';

/** The paths of the project that a command is about to write, if it is `mv`, `cp` or the like. */
export function copiesOf(
  [path = '', ...args]: readonly string[],
  cwd: string,
  tree: Tree,
): string[] {
  if (!['cp', 'mv', 'install', 'ln'].includes(nameOf(path))) return [];
  const { operands, has, valuesOf } = readArguments(args, {
    values: '-t -S -m --target-directory --suffix --mode',
    abbreviated: true,
  });
  const [folder] = valuesOf('-t --target-directory');
  const place = resolvePlace(folderAt(cwd), folder ?? operands.at(-1) ?? '');
  if (!isInProject(place)) return [];
  const target = place.slice(PROJECT_ROOT.length);
  const node = lookup(tree, target);
  // Where a link leads is not known here, so all that the line replaces counts.
  if (node?.kind === 'symlink') return [''];
  if (node?.kind !== 'directory' || has('-T --no-target-directory')) return [target];
  const sources = folder === undefined ? operands.slice(0, -1) : operands;
  return sources.map((source) => {
    const name = nameOf(source.replace(/\/+$/, ''));
    return name === '.' || has('--parents') ? target : joinPath(target, name);
  });
}
