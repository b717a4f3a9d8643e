import { z } from 'zod';
import { Draft } from '../../fs/draft';
import { isWithin } from '../../fs/paths';
import { assertExists } from './near-paths';
import { defineTool } from './tool';

export const deletePaths = defineTool({
  name: 'delete',
  description: 'Delete files or whole folders, all or none.',
  class: 'delete',
  schema: z.object({ paths: z.array(z.string()).min(1) }),
  prepare({ paths: written }, call) {
    const paths = [...new Set(written.map((path) => call.resolve(path, 'keep')))];
    const draft = new Draft(call.snapshot);
    for (const path of paths) {
      if (paths.some((other) => other !== path && isWithin(path, other))) continue;
      assertExists(path, call);
      draft.remove(path);
    }
    const target = paths.join(', ');
    const changeSet = draft.changeSet();
    return { kind: 'change', class: 'delete', target, changeSet, summary: `Deleted ${target}.` };
  },
});
