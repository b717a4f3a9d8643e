import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import { messageOf } from '../../base/errors';
import { fileSections, note, readBytes, resolveReadable } from './file-content';
import { defineTool } from './tool';

/** With more, each file's share of one result would be too small to use. */
const MAX_FILES = 30;

export const readFiles = defineTool({
  name: 'read_files',
  description: 'Read several text files at once.',
  class: 'read',
  schema: z.object({ paths: z.array(z.string()).min(1).max(MAX_FILES) }),
  prepare({ paths: written }, call) {
    const paths = written.map((path) => resolveReadable(path, call));

    async function sectionsFor(path: string): Promise<Section[]> {
      const body = await readBytes(path, call).then(
        (bytes) => fileSections(path, bytes),
        (error: unknown) => [note(messageOf(error))],
      );
      return [note(`==> ${path} <==`), ...body];
    }
    return { kind: 'read', read: async () => (await Promise.all(paths.map(sectionsFor))).flat() };
  },
});
