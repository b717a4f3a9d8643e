// A public page needs the user's permission to call this machine, or the network that it is on.

const LOOPBACK = /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/;
const PRIVATE = /^((10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|\[f[cd].*\]|.+\.local)$/;

/** The DOM's types list neither permission yet. */
interface AnyPermissions {
  query(descriptor: { name: string }): Promise<PermissionStatus>;
}

export function isLoopback(url: string): boolean {
  return LOOPBACK.test(new URL(url).hostname);
}

export function isLocal(url: string): boolean {
  return isLoopback(url) || PRIVATE.test(new URL(url).hostname);
}

/** `granted` also where none is needed: for a public address, or in a browser that never asks. */
export async function localNetworkPermission(url: string): Promise<PermissionState> {
  if (!isLocal(url)) return 'granted';
  // Chrome 142 has one permission, which later versions split in two.
  for (const name of [
    isLoopback(url) ? 'loopback-network' : 'local-network',
    'local-network-access',
  ]) {
    try {
      const permissions: AnyPermissions = navigator.permissions;
      return (await permissions.query({ name })).state;
    } catch {
      // This browser has no permission of that name.
    }
  }
  return 'granted';
}

/** Has the browser put its question, which it may not do for a worker. Call it from a click. */
export async function askForLocalNetwork(url: string, signal?: AbortSignal): Promise<void> {
  if ((await localNetworkPermission(url)) !== 'prompt') return;
  await fetch(url, { mode: 'no-cors', credentials: 'omit', signal }).catch(() => undefined);
}
