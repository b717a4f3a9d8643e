import { urlOf } from '../address';

const SEALED = "default-src blob: data: 'unsafe-inline' 'unsafe-eval'";

/** Takes the network out of the shell's policy. That outlasts the element, and no script undoes it. */
export function seal(): void {
  const meta = { httpEquiv: 'Content-Security-Policy', content: SEALED };
  document.head.append(Object.assign(document.createElement('meta'), meta));
}

export function explainRefusals(isSealed: boolean): void {
  const reason = isSealed
    ? "The user's rules keep the preview off the network."
    : 'Outside the project, the preview reaches only HTTPS addresses.';
  document.addEventListener('securitypolicyviolation', ({ blockedURI, effectiveDirective }) => {
    // Any other resource of the project's own is then fetched by the loader.
    if (urlOf(blockedURI)?.host !== location.host)
      console.warn(`${blockedURI} was blocked.`, reason);
    else if (effectiveDirective === 'frame-src')
      console.warn("The preview cannot show the project's own pages in a frame.");
  });
}
