import { encodeText } from '../../fs/text';
import type { UnsavedFile } from '../../protocol/projects';
import type { Document } from '../editor/document';

/**
 * The editor's text that only storage refused, so that an export loses none of it. Any other unsaved
 * text must be settled by the user first: that file is shown, and this throws.
 */
export function unsavedFiles(
  documents: readonly Document[],
  show: (path: string) => void,
): UnsavedFile[] {
  return documents.flatMap(({ path, unsaved, state }) => {
    if (!unsaved) return [];
    function refuse(cause?: unknown): never {
      show(path);
      throw new Error(`Your edit of ${path} is not saved. Settle it there, then export again.`, {
        cause,
      });
    }
    if (state.obstacle?.kind !== 'failed') refuse();
    try {
      return { path, bytes: encodeText(unsaved.file.text, unsaved.file) };
    } catch (cause) {
      return refuse(cause);
    }
  });
}
