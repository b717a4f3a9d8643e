export const SIGN_IN_CHANNEL = 'sandlark.mcp-sign-in';

/** In the tab that an authorisation server has sent back: hands its answer to the tab that asked. */
export function passOnSignIn(root: HTMLElement): void {
  new BroadcastChannel(SIGN_IN_CHANNEL).postMessage(location.search);
  history.replaceState(null, '', location.pathname);
  root.role = 'status';
  root.className = 'callout';
  root.textContent = 'The sign-in goes on in the tab where you began it. You can close this one.';
  window.close();
}
