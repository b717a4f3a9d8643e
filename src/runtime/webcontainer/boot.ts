import { messageOf } from '../../base/errors';
import type { Runtime } from '../port';
import { unlessAborted, within } from '../../base/waiting';
import { adaptContainer, type Supervision } from './adapter';
import type { Container } from './container';
import { selfCheck } from './self-check';

const VENDOR_HOST = 'stackblitz.com';

/** A cold boot takes about 10 s. This allows for a slow line, and is within a command's timeout. */
const BOOT_MS = 45_000;

export interface BootSetting extends Supervision {
  /** What the vendor gives a licensee, for `configureAPIKey`. */
  readonly clientId?: string;
  /** Told each stage, as a sentence for the status bar. */
  readonly onProgress?: (stage: string) => void;
}

/** Boots WebContainer and checks it, or rejects in time with a sentence for the status bar. */
export function startWebContainer(
  setting: BootSetting = {},
  boot = bootAtVendor,
): Promise<Runtime> {
  const { signal = new AbortController().signal } = setting;
  const starting = start(setting, boot);
  const tooSlow = `WebContainer did not start within ${BOOT_MS / 1000} s.`;
  return within(BOOT_MS, unlessAborted(starting, signal), tooSlow).catch((error: unknown) => {
    // One that comes up late would only hold memory.
    starting.then((runtime) => runtime.dispose()).catch(() => undefined);
    throw error;
  });
}

async function start(setting: BootSetting, boot: typeof bootAtVendor): Promise<Runtime> {
  setting.onProgress?.('Booting WebContainer. The first time takes about 10 s.');
  const runtime = await adaptContainer(await boot(setting), setting);
  try {
    setting.onProgress?.('Checking that WebContainer runs programs.');
    await selfCheck(runtime);
    return runtime;
  } catch (error) {
    runtime.dispose();
    throw new Error(`WebContainer failed its self-check: ${messageOf(error)}`, { cause: error });
  }
}

/** The vendor's client refuses a key once it has been asked to boot, and keeps it for a restart. */
let hasBooted = false;

async function bootAtVendor({ clientId, signal }: BootSetting): Promise<Container> {
  const coep = await embedderPolicy();
  // `boot` never settles if the host is out of reach, so first ask for the page that it embeds.
  try {
    const page = `https://${VENDOR_HOST}/headless?coep=${coep}`;
    await fetch(page, { mode: 'no-cors', credentials: 'omit', referrerPolicy: 'origin', signal });
  } catch {
    throw new DOMException(
      `WebContainer's host, ${VENDOR_HOST}, cannot be reached.`,
      'NetworkError',
    );
  }
  try {
    const { configureAPIKey, WebContainer } = await import('@webcontainer/api');
    if (clientId && !hasBooted) configureAPIKey(clientId);
    hasBooted = true;
    return await WebContainer.boot({ coep, workdirName: 'sandlark' });
  } catch (error) {
    throw new Error(`WebContainer did not boot: ${messageOf(error)}`, { cause: error });
  }
}

/** The vendor must be told which policy the page was served with, and only its headers say. */
async function embedderPolicy(): Promise<'credentialless' | 'require-corp'> {
  const response = await fetch(location.href, { method: 'HEAD' }).catch(() => null);
  const header = response?.headers.get('Cross-Origin-Embedder-Policy');
  return header?.startsWith('credentialless') ? 'credentialless' : 'require-corp';
}
