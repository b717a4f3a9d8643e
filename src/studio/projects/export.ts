import type { Progress } from '../../archive/pace';
import { exportZip } from '../../archive/zip';
import { diffTrees } from '../../fs/change-set';
import { Draft } from '../../fs/draft';
import { nameOf } from '../../fs/paths';
import { resolvePath } from '../../fs/resolve';
import type { Project } from '../../store/project';
import { lookup } from '../../fs/tree';
import { snapshotOf, type Snapshot } from '../../fs/snapshot';
import type { ExportRequest, UnsavedFile } from '../../protocol/projects';

/** Never a type that a browser would run: the download's address has the app's origin. */
const OPAQUE = { type: 'application/octet-stream' };

export async function exportFile(
  project: Project,
  request: ExportRequest,
  unsaved: readonly UnsavedFile[],
  progress: Progress,
  tell: (message: string) => void,
): Promise<File> {
  const { name, imported } = project.record;
  const draft = new Draft(project.main);
  for (const { path, bytes } of unsaved) draft.writeFile(path, bytes);
  const read = draft.read.bind(draft);

  async function zipOf(files: Snapshot, title: string): Promise<File> {
    const zip = await exportZip(files, progress);
    return new File([zip], `${title}.zip`, { type: zip.type });
  }

  switch (request.kind) {
    case 'project': {
      if (!request.withGit) return zipOf(draft, name);
      const { withGit } = await import('../../git/checkout/export');
      const { withoutGitSecrets } = await import('./git-secrets');
      const { repository, paths } = await withoutGitSecrets(
        snapshotOf(project.main, project.main.repository),
      );
      const zip = await zipOf(await withGit(draft, repository), name);
      if (paths.length > 0) {
        const files = paths.map((path) => `.git/${path}`).join(', ');
        tell(`The zip leaves out the credentials in ${files}. Git will ask you to sign in again.`);
      }
      return zip;
    }
    case 'path': {
      const node = lookup(draft.tree, resolvePath(draft.tree, request.path));
      const title = nameOf(request.path) || name;
      if (node?.kind === 'directory') return zipOf({ tree: node, read }, title);
      if (node?.kind === 'file') return new File([await read(node.hash)], title, OPAQUE);
      throw new Error(`${request.path} leads to no file or folder.`);
    }
    case 'patch': {
      const { writePatch } = await import('../../git/patch/write');
      const chosen = new Set(request.paths);
      const changes = diffTrees(await project.treeAt(imported), draft.tree);
      const patch = await writePatch(
        changes.filter(({ path }) => chosen.has(path)),
        read,
      );
      return new File([patch], `${name}.patch`, OPAQUE);
    }
  }
}
