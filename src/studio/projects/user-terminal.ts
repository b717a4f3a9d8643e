import type { Sandbox, Terminal, WebAccess } from '../../shell/sandbox';
import type { ProjectHistory } from './project-history';

/** A terminal in which each line has an undo point. What a job changes joins the latest line's. */
export function openUserTerminal(
  sandbox: Sandbox,
  history: ProjectHistory,
  web: WebAccess,
  onOutput: (text: string) => void,
): Terminal {
  let point = history.action('Terminal');
  const terminal = sandbox.openTerminal(
    {
      get tree() {
        return point.tree;
      },
      read: (hash) => point.read(hash),
      commit: (changeSet) => point.commit(changeSet),
    },
    onOutput,
    web,
  );
  return {
    ...terminal,
    run(line) {
      point = history.action(`$ ${line}`);
      return terminal.run(line);
    },
  };
}
