import type { Imported, ImportOptions, Skipped } from '../../archive/import';
import { ABSENT_USER, type GitUser } from '../../git/remote/user';
import type { NewProject } from '../../store/catalog';
import { EMPTY_TREE } from '../../fs/tree';
import type { ProjectSource } from '../../protocol/protocol';

/** Reads a source whole into memory, storing nothing. */
export async function readSource(
  source: ProjectSource,
  options: ImportOptions,
  user: GitUser = ABSENT_USER,
): Promise<NewProject & { readonly skipped?: readonly Skipped[] }> {
  switch (source.kind) {
    case 'zip': {
      const { importArchive } = await import('../../archive/archive');
      const name = source.file.name.replace(/\.(zip|t[gx]z|tar(\.[gx]z)?)$/i, '') || 'project';
      return { ...(await withCheckout(await importArchive(source.file, options), options)), name };
    }
    case 'starter': {
      const { starterFiles } = await import('./starters');
      return readSource({ kind: 'folder', files: starterFiles(source.starter) }, options);
    }
    case 'folder': {
      const { importFolder } = await import('../../archive/folder');
      const imported = await withCheckout(await importFolder(source.files, options), options);
      return { ...imported, name: imported.wrapper ?? 'project' };
    }
    case 'link': {
      const { projectFrom } = await import('../../disk/read');
      return projectFrom(source.folder, options);
    }
    case 'clone': {
      const { clone } = await import('../../git/clone');
      return clone(source, { ...options, user });
    }
    case 'tour': {
      const { sampleFiles } = await import('../../agent/tour/sample');
      return {
        ...(await readSource({ kind: 'folder', files: sampleFiles() }, options)),
        isTour: true,
      };
    }
    case 'session': {
      const { forkSession } = await import('../../share/fork');
      return forkSession(source.file, async ({ url: address, commit, folder }) =>
        source.withClone
          ? readSource({ kind: 'clone', address, commit, folder }, options, user)
          : null,
      );
    }
    case 'empty':
      return { name: 'untitled', tree: EMPTY_TREE, contents: new Map() };
  }
}

/** Git is loaded only for an import that brings a repository. */
async function withCheckout(imported: Imported, { signal }: ImportOptions): Promise<Imported> {
  if (!imported.repository) return imported;
  const { adoptImport } = await import('../../git/checkout/adopt');
  return adoptImport(imported, signal);
}
