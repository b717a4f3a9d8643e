import { FILES } from '../../preview/address';
import type { Preview } from '../../preview/preview';
import type { Page } from '../page/page';
import { recipeFor } from './recipe';

const NO_APP =
  'There is no app to run: no package.json has a dev, start or serve script, and there is no index.html or Python web app.';

/**
 * Shows the open project's app in the Preview tab. A server is installed and started in a new
 * terminal, where the user sees its output and can stop it. Resolves when nothing runs any more.
 */
export async function launch(page: Page, preview: Preview): Promise<void> {
  const { agent, commands, terminals, view } = page;
  const recipe = await recipeFor(agent.state.tree, (hash) => commands.readContent(hash));
  if (!recipe) throw new Error(NO_APP);
  view.update({ tab: 'preview', pane: 'editor' });
  if (recipe.kind === 'site') {
    preview.open({ port: FILES, path: recipe.path });
    return;
  }

  const terminal = await terminals.add();
  for (const step of ['install', 'start'] as const) {
    const line = recipe[step];
    if (!line) continue;
    view.update({ launch: { terminal, step, line } });
    const exitCode = await terminal.session.perform(line);
    if (view.state.launch?.terminal !== terminal || !terminals.state.open.includes(terminal))
      return;
    if (exitCode === 0 && step === 'install') continue;
    view.update({ launch: { terminal, step, line, exitCode } });
    return;
  }
}
