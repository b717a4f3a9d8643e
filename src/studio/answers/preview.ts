import { coverMatcher } from '../../fs/glob';
import type { PreviewCommands } from '../../protocol/preview';
import { isSecretByName } from '../../settings/private/secret-files';
import type { Settings } from '../../settings/settings';
import { guardedPaths } from '../../agent/gate/rules';
import { browser, takeScreenshot } from '../../agent/tools/browser';
import type { ProjectServices } from '../../agent/turn/turn';

export function previewCommands(
  open: () => ProjectServices,
  settings: () => Settings,
): PreviewCommands {
  return {
    async serveToPreview(path, from) {
      const { serveFile } = await import('../../preview/file-server');
      const { project, sandbox } = open();
      const guards = [browser, takeScreenshot]
        .flatMap(({ name }) => guardedPaths(name, settings()))
        .map(coverMatcher);
      const isGuarded = (file: string): boolean =>
        isSecretByName(file) || guards.some((covers) => covers(file));
      return serveFile({ snapshot: project.main, mounts: sandbox, isGuarded }, path, from);
    },
  };
}
