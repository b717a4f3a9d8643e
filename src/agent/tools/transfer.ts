import { z } from 'zod';
import { Draft } from '../../fs/draft';
import { FileError } from '../../fs/errors';
import { joinPath, nameOf } from '../../fs/paths';
import { lookup, walk } from '../../fs/tree';
import { assertExists } from './near-paths';
import { defineTool, type Tool } from './tool';

/** `move_path` and `copy_path`, which differ only in whether the source stays. */
function transferTool(verb: 'move' | 'copy', done: string): Tool {
  return defineTool({
    name: `${verb}_path`,
    description: `${verb === 'move' ? 'Move or rename' : 'Copy'} a file or folder. to is its full new path.`,
    class: 'write',
    schema: z.object({ from: z.string(), to: z.string() }),
    prepare(input, call) {
      const { tree } = call.snapshot;
      const from = call.resolve(input.from, 'keep');
      assertExists(from, call);
      const to = call.resolve(input.to, 'new');
      const [source, replaced] = [lookup(tree, from), lookup(tree, to)];
      if (source && replaced?.kind === 'directory') {
        const inside = joinPath(to, nameOf(from));
        throw new FileError(
          'EISDIR',
          `${to || '.'} is a folder. Give the full new path, such as ${inside}.`,
        );
      }
      // A rule on a file also holds when the folder around it is copied.
      if (source?.kind === 'directory') {
        for (const [path] of walk(source, from)) call.resolve(path, 'keep');
      }

      const draft = new Draft(call.snapshot);
      draft[verb](from, to);
      return {
        kind: 'change',
        class: replaced ? 'delete' : 'write',
        target: `${from} → ${to}`,
        changeSet: draft.changeSet(),
        summary: `${done} ${from} to ${to}${replaced ? ', replacing what was there' : ''}.`,
      };
    },
  });
}

export const movePath = transferTool('move', 'Moved');
export const copyPath = transferTool('copy', 'Copied');
