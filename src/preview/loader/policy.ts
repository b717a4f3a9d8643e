import { urlOf } from '../address';
import { hostToAllow, policyFor } from '../outside-hosts';
import type { Link } from './link';

/** Narrows the shell's policy to these hosts. That outlasts the element, and no script undoes it. */
export function confineTo(hosts: readonly string[]): void {
  const meta = { httpEquiv: 'Content-Security-Policy', content: policyFor(hosts) };
  document.head.append(Object.assign(document.createElement('meta'), meta));
}

export function reportRefusals(link: Link): void {
  document.addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective }) => {
    if (urlOf(blockedURI)?.host === location.host) {
      // Any other resource of the project's own is then fetched by the loader.
      if (effectiveDirective === 'frame-src')
        console.warn("The preview cannot show the project's own pages in a frame.");
    } else if (hostToAllow(blockedURI)) link.blocked(blockedURI);
    else {
      console.warn(
        `${blockedURI} was blocked. Outside the project, the preview reaches only HTTPS addresses.`,
      );
    }
  });
}
