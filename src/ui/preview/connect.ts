import type { Preview } from '../../preview/preview';
import type { Page } from '../page/page';
import './box.css';

/** Keeps the preview in step with the open project, and shows it when the agent takes it up. */
export function connectPreview(page: Page, preview: Preview): void {
  const { agent, choices, commands, documents, view } = page;
  let before = agent.state;
  agent.subscribe(() => {
    const { project, projects, tree } = agent.state;
    if (project?.id !== before.project?.id) {
      preview.setProject(
        project && { id: project.id, serve: (path, from) => commands.serveToPreview(path, from) },
      );
    } else if (tree !== before.tree) {
      preview.filesChanged();
    }
    for (const { id } of projects === before.projects ? [] : before.projects)
      if (!projects.some((kept) => kept.id === id)) preview.forgetProject(id).catch(view.report);
    before = agent.state;
  });

  // The gate sees no request that a page makes, so a rule on any host keeps it from them all.
  const applyRules = (): void => {
    const { profiles, rules } = choices.settings;
    preview.setSealed(profiles.includes('no-network') || rules.some(({ host }) => host));
  };
  choices.subscribe(applyRules);
  applyRules();

  // Whatever the user has put in the middle pane stays there.
  preview.summons.add(() => {
    if (!view.state.tab && !documents.state.active) view.update({ tab: 'preview' });
  });
}
