import { coveredBy } from '../../fs/glob';
import type { PreviewCommands } from '../../protocol/preview';
import type { Settings } from '../../settings/settings';
import { guardedPaths } from '../../agent/gate/rules';
import type { ProjectSecrets } from '../../agent/secrets/project-secrets';
import { browser, takeScreenshot } from '../../agent/tools/browser';
import type { OpenProject } from '../projects/open-project';

export function previewCommands(
  open: () => OpenProject,
  settings: () => Settings,
  secrets: () => ProjectSecrets,
): PreviewCommands {
  return {
    async serveToPreview(path, from) {
      const { serveFile } = await import('../../preview/file-server');
      const { previewed, sandbox } = open();
      const known = secrets();
      await known.learn(previewed);
      const isRuled = coveredBy(
        [browser, takeScreenshot].flatMap(({ name }) => guardedPaths(name, settings())),
      );
      const isGuarded = (file: string): boolean => known.files.has(file) || isRuled(file);
      return serveFile(
        { snapshot: previewed, mounts: sandbox.mount(previewed), isGuarded },
        path,
        from,
      );
    },
  };
}
