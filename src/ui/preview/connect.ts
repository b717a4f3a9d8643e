import { rulingsOn, type Subject } from '../../agent/gate/rules';
import type { OutsideHosts } from '../../preview/outside-hosts';
import type { Preview } from '../../preview/preview';
import type { Page } from '../page/page';
import './box.css';

/** Keeps the preview in step with the open project, and shows it when the agent takes it up. */
export function connectPreview(page: Page, preview: Preview): void {
  const { agent, settings, commands, documents, view } = page;
  let before = agent.state;
  agent.subscribe(() => {
    const { project, projects, tree } = agent.state;
    if (project?.id !== before.project?.id) {
      preview.setProject(
        project && { id: project.id, serve: (path, from) => commands.serveToPreview(path, from) },
      );
      preview.setHosts(hostsOf(page));
    } else if (agent.state.previewedAttempt !== before.previewedAttempt) {
      preview.reload();
    } else if (tree !== before.tree) {
      preview.filesChanged();
    }
    for (const { id } of projects === before.projects ? [] : before.projects)
      if (!projects.some((kept) => kept.id === id)) preview.forgetProject(id).catch(view.report);
    before = agent.state;
  });

  settings.subscribe(() => preview.setHosts(hostsOf(page)));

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

/** The gate sees no request that a page makes, so its rules on hosts are applied here. */
function hostsOf({ agent, settings }: Page): OutsideHosts {
  const { profiles, rules } = settings.inForce;
  const limits = { profiles, rules: rules.filter(({ host }) => host) };
  function isForbidden(host: string): boolean {
    const hosts = [host.replace(/:\d+$/, '')];
    const request: Subject = { tool: 'browser', class: 'read', paths: [], hosts, network: true };
    return rulingsOn(request, limits).some(({ effect }) => effect === 'deny');
  }
  const chosen = settings.state.previewHosts[agent.state.project?.id ?? ''] ?? [];
  return { allowed: chosen.filter((host) => !isForbidden(host)), isForbidden };
}
