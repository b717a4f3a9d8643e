import type { BrowserContext } from '@playwright/test';

/** Gives a clock of the milliseconds that all the browser's processes have spent on a core. */
export async function cpuClock(context: BrowserContext): Promise<() => Promise<number>> {
  const devtools = await context.browser().newBrowserCDPSession();
  return async () => {
    const { processInfo } = await devtools.send('SystemInfo.getProcessInfo');
    return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime * 1000, 0);
  };
}
