import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { BrowserContext } from '@playwright/test';

const SAMPLE_MS = 50;

/** The megabytes that all the browser's processes hold in memory. */
export async function residentMb(context: BrowserContext): Promise<() => Promise<number>> {
  const devtools = await context.browser().newBrowserCDPSession();
  const { processInfo } = await devtools.send('SystemInfo.getProcessInfo');
  const pids = processInfo.map(({ id }) => id).join(',');
  return async () => {
    const { stdout } = await promisify(execFile)('ps', ['-o', 'rss=', '-p', pids]);
    return stdout.split('\n').reduce((sum, line) => sum + Number(line), 0) / 1024;
  };
}

/** By how much the browser's memory rises, at its highest, during `work`. */
export async function peakMb(
  context: BrowserContext,
  work: () => Promise<unknown>,
): Promise<number> {
  const sample = await residentMb(context);
  const before = await sample();
  let peak = before;
  const done = work().then(() => true);
  const pause = () => new Promise((resolve) => setTimeout(resolve, SAMPLE_MS));
  for (let isDone: unknown; !isDone;) {
    isDone = await Promise.race([done, pause()]);
    peak = Math.max(peak, await sample());
  }
  return Math.round(peak - before);
}
