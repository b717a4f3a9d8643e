import { z } from 'zod';
import { Draft } from '../../fs/draft';
import { defineTool } from './tool';

export const createDirs = defineTool({
  name: 'create_dirs',
  description: 'Create folders, with their parents.',
  class: 'write',
  schema: z.object({ paths: z.array(z.string()).min(1) }),
  prepare({ paths: written }, call) {
    const paths = written.map((path) => call.resolve(path));
    const draft = new Draft(call.snapshot);
    for (const path of paths) draft.makeDirectory(path);
    const target = paths.join(', ');
    const changeSet = draft.changeSet();
    return { kind: 'change', class: 'write', target, changeSet, summary: `Created ${target}.` };
  },
});
