import { messageOf } from '../../base/errors';
import { resolvePath } from '../../fs/resolve';
import { lookup, type Tree, type TreeNode } from '../../fs/tree';
import type { Settings } from '../../settings/settings';
import { rulingsOn, type Ruling } from '../gate/rules';

/** Tools whose rules also bind what reaches the model without a call. */
const READERS = ['read_file', 'read_files'];

export type Readable =
  | { readonly path: string; readonly node: TreeNode | undefined }
  | { readonly path?: undefined; readonly node?: undefined; readonly refusal: string };

/**
 * What stands at a path, for text that goes to the model with no call for the gate to judge. It is
 * refused wherever a read would be denied or asked about, before or after symlinks.
 */
export function readable(tree: Tree, written: string, settings: Settings): Readable {
  try {
    const path = resolvePath(tree, written);
    const paths = [path, resolvePath(tree, written, 'keep')];
    const [ruling] = rulingsOnReading(paths, settings);
    if (ruling) return { refusal: `Not attached, because of a rule (${ruling.rule}).` };
    return { path, node: lookup(tree, path) };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}

/** Whether a rule bears on reading a normal path, and so keeps even its name from the model. */
export function isRuled(path: string, settings: Settings): boolean {
  return rulingsOnReading([path], settings).length > 0;
}

function rulingsOnReading(paths: readonly string[], settings: Settings): Ruling[] {
  return READERS.flatMap((tool) => rulingsOn({ tool, class: 'read', paths }, settings));
}
