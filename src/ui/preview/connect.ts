import type { Preview } from '../../preview/preview';
import type { Page } from '../page/page';
import './box.css';

/** Keeps the preview in step with the open project, and shows it when the agent takes it up. */
export function connectPreview(page: Page, preview: Preview): void {
  const { agent, settings, commands, documents, view } = page;
  function followHosts(): void {
    import('./outside-hosts').then(({ hostsOf }) => preview.setHosts(hostsOf(page)), view.report);
  }

  let before = agent.state;
  agent.subscribe(() => {
    const { project, projects, tree } = agent.state;
    if (project?.id !== before.project?.id) {
      preview.setProject(
        project && { id: project.id, serve: (path, from) => commands.serveToPreview(path, from) },
      );
      followHosts();
    } else if (agent.state.previewedAttempt !== before.previewedAttempt) {
      preview.reload();
    } else if (tree !== before.tree) {
      preview.filesChanged();
    }
    for (const { id } of projects === before.projects ? [] : before.projects)
      if (!projects.some((kept) => kept.id === id)) preview.forgetProject(id).catch(view.report);
    before = agent.state;
  });

  settings.subscribe(followHosts);

  // Whatever the user has put in the middle pane stays there.
  preview.summons.add(() => {
    if (!view.state.tab && !documents.state.active) view.update({ tab: 'preview' });
  });
}

export function setHostAllowed({ agent, settings }: Page, host: string, isAllowed: boolean): void {
  const { project } = agent.state;
  if (!project) return;
  const { previewHosts } = settings.state;
  const others = (previewHosts[project.id] ?? []).filter((each) => each !== host);
  const hosts = isAllowed ? [...others, host] : others;
  settings.prefer({ previewHosts: { ...previewHosts, [project.id]: hosts } });
}
