import { coverMatcher } from '../../fs/glob';
import type { PreviewCommands } from '../../protocol/preview';
import type { Settings } from '../../settings/settings';
import { guardedPaths } from '../../agent/gate/rules';
import { browser, takeScreenshot } from '../../agent/tools/browser';
import type { Bench } from '../../agent/turn/turn';

export function previewCommands(bench: () => Bench, settings: () => Settings): PreviewCommands {
  return {
    async serveToPreview(path, from) {
      const { serveFile } = await import('../../preview/file-server');
      const { project, sandbox } = bench();
      const guards = [browser, takeScreenshot]
        .flatMap(({ name }) => guardedPaths(name, settings()))
        .map(coverMatcher);
      const isGuarded = (file: string): boolean => guards.some((covers) => covers(file));
      return serveFile({ snapshot: project, mounts: sandbox, isGuarded }, path, from);
    },
  };
}
