import { z } from 'zod';
import { FileError } from '../../fs/errors';
import { lookup } from '../../fs/tree';
import { assertExists } from './near-paths';
import { defineTool } from './tool';

export const runCommand = defineTool({
  name: 'run_command',
  description: 'Run a bash line in the sandbox. It has no stdin; cd and variables do not last.',
  class: 'shell',
  schema: z.object({
    command: z.string().min(1),
    cwd: z.string().default('.'),
    timeout_s: z.number().positive().optional().describe('Default 60, at most 600'),
    background: z.boolean().default(false).describe('Yield until it exits or goes quiet'),
  }),
  prepare({ command, cwd: written, timeout_s: timeoutS, background }, call) {
    const cwd = call.resolve(written);
    assertExists(cwd, call);
    if (lookup(call.snapshot.tree, cwd)?.kind !== 'directory') {
      throw new FileError('ENOTDIR', `cwd must be a folder of the project, and ${cwd} is not one.`);
    }
    return { kind: 'command', line: command, cwd, timeoutS, background };
  },
});
