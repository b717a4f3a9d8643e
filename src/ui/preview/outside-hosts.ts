import { rulingsOn, type Subject } from '../../agent/gate/rules';
import type { OutsideHosts } from '../../preview/outside-hosts';
import type { Page } from '../page/page';

/** The gate sees no request that a page makes, so its rules on hosts are applied here. */
export function hostsOf({ agent, settings }: Page): OutsideHosts {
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
