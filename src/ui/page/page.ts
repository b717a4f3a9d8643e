import { Queue } from '../../base/queue';
import type { RuntimeStatus } from '../../runtime/port';
import type { Commands, Notice } from '../../protocol/protocol';
import type { Comparer } from '../changes/comparer';
import { Navigation } from '../code/navigation';
import { Documents } from '../editor/documents';
import { keepEditorAcrossVisits } from '../editor/kept-editor';
import { takeLinkedRepository } from '../git/repo-link';
import { ProjectActions } from '../projects/project-actions';
import type { SettingsStore } from '../../settings/store';
import { Terminals } from '../terminal/terminals';
import { Actions } from './actions';
import { afterNotice, INITIAL_AGENT_STATE, type AgentState } from './agent-state';
import { keepOpened } from './kept-opened';
import { onDemand } from './on-demand';
import { paced, type Watched } from './paced';
import { Store } from './store';
import { View } from './view';

/** All that a component can read or do. */
export interface Page {
  readonly agent: Store<AgentState>;
  /** The same, for components. A turn can change it far more often than is worth drawing. */
  readonly drawnAgent: Watched<AgentState>;
  readonly runtime: Store<RuntimeStatus>;
  readonly settings: SettingsStore;
  readonly documents: Documents;
  readonly terminals: Terminals;
  readonly view: View;
  readonly commands: Commands;
  readonly actions: Actions;
  readonly navigation: Navigation;
  readonly projects: ProjectActions;
  /** Where parts that are slow to draw wait for a task of their own. */
  readonly slowDraws: Queue;
  /** Loaded with the first diff. */
  readonly comparer: () => Promise<Comparer>;
}

/**
 * Starts the agent through `connect`, and keeps it and the page in step.
 *
 * @param later Given when there is nothing to reopen. The agent waits for it, or for a command.
 */
export function openPage(
  settings: SettingsStore,
  runtime: Store<RuntimeStatus>,
  connect: (onNotice: (notice: Notice) => void) => Commands,
  later?: Promise<unknown>,
): Page {
  const view = new View(new URLSearchParams(location.search).has('dry-run'));
  const agent = new Store(INITIAL_AGENT_STATE);
  const opened = keepOpened(agent, sessionStorage);
  let awake: Promise<Commands> | undefined;
  const wake = (): Promise<Commands> => (awake ??= start(connect(onNotice)));
  const commands = onDemand(wake);

  function onNotice(notice: Notice): void {
    if (notice.type === 'problem') view.report(notice.message);
    else if (notice.type === 'mcp-login') settings.setMcpLogin(notice.key, notice.login);
    else if (notice.type === 'terminal-output') terminals.print(notice.terminal, notice.text);
    else if (notice.type === 'terminal-mode') terminals.setRaw(notice.terminal, notice.isRaw);
    else agent.set(afterNotice(agent.state, notice));
    // A new tree means another project, and terminals close with theirs.
    if (notice.type === 'tree') terminals.closeAll().catch(view.report);
  }

  async function start(connected: Commands): Promise<Commands> {
    connected.configureGit(settings.git).catch(view.report);
    await connected.start(settings.inForce, opened).catch(view.report);
    view.update({ started: true });
    return connected;
  }

  const terminals = new Terminals(commands);
  const documents = new Documents(commands);
  keepEditorAcrossVisits(documents, agent, localStorage);

  settings.subscribe(() => {
    commands.configure(settings.inForce).catch(view.report);
    commands.configureGit(settings.git).catch(view.report);
  });
  view.update({ cloning: takeLinkedRepository(), started: later !== undefined });
  Promise.resolve(later).then(wake).catch(view.report);

  const actions = new Actions(commands, documents, view);
  const navigation = new Navigation(actions, commands, documents, view);
  const projects = new ProjectActions(actions, agent, commands, documents, view);
  let comparer: Comparer | undefined;
  return {
    async comparer() {
      const { Comparer } = await import('../changes/comparer');
      return (comparer ??= new Comparer(commands));
    },
    slowDraws: new Queue(),
    projects,
    agent,
    drawnAgent: paced(agent, ({ busy, approval }) => busy && !approval),
    runtime,
    settings,
    documents,
    terminals,
    view,
    commands,
    actions,
    navigation,
  };
}
