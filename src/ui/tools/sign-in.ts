// The page's part in signing in to an MCP server. The user signs in in a tab of its own, which comes
// back to this app. An isolated page loses its hold on that tab, so the answer comes by a channel.
import { SIGN_IN_CHANNEL } from './sign-in-answer';
import type { McpLogin, RemoteServer, ToolCommands } from '../../settings/mcp';

/** Call it in a click, or the browser opens no tab. */
export async function signIn(
  server: RemoteServer,
  commands: ToolCommands,
  signal: AbortSignal,
): Promise<McpLogin> {
  const tab = window.open('', '_blank');
  if (!tab)
    throw new Error('The browser blocked the tab to sign in at. Allow pop-ups for this page.');
  tab.opener = null;
  const channel = new BroadcastChannel(SIGN_IN_CHANNEL);
  try {
    const address = await commands.beginMcpSignIn(server, location.origin + location.pathname);
    signal.throwIfAborted();
    const state = new URL(address).searchParams.get('state');
    tab.location.replace(address);
    const query = await new Promise<string>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(new Error('The sign-in was cancelled.')));
      channel.onmessage = ({ data }) => {
        // Another tab of the app may be signing in too.
        if (typeof data === 'string' && new URLSearchParams(data).get('state') === state)
          resolve(data);
      };
    });
    return await commands.finishMcpSignIn(query);
  } finally {
    channel.close();
    tab.close();
  }
}
