// The side under test: the built page, with its lines typed into a terminal.
import { errors, type Browser, type Page } from '@playwright/test';
import { listen } from '../e2e/support/loopback';
import { button, exportFiles, withProject } from '../eval/page';
import { runBoth, type Lines, type Run, type Side } from './report';

const SAVED_OUTPUT = '0-parity-output';

export function runInPage(
  browser: Browser,
  url: string,
  zip: Buffer,
  lines: Lines,
  limitMs: number,
): Promise<Side> {
  return withProject(browser, url, zip, async (page) => {
    await button(page, 'New terminal').click();
    return runBoth(lines, (line) => run(page, line, limitMs));
  });
}

/** As for the agent, no stream is a terminal. The output leaves by way of an export. */
async function run(page: Page, line: string, limitMs: number): Promise<Run> {
  const screen = page.getByRole('tabpanel', { name: 'Terminal 1' });
  const prompt = screen.filter({ hasText: /\/project (\d+ )?\$\s*$/ });
  async function enter(text: string): Promise<void> {
    await prompt.click();
    await page.keyboard.insertText(text);
    await page.keyboard.press('Enter');
  }

  const mark = crypto.randomUUID().slice(0, 8);
  const ended = new RegExp(`${mark}=(\\d+)\\.`);
  await enter(`(${line}) < /dev/null > /tmp/${mark} 2>&1; echo ${mark}=$?.`);
  const start = performance.now();
  let exitCode = null;
  try {
    const sought = [await screen.elementHandle(), ended] as const;
    const code = await page.waitForFunction(
      ([element, pattern]) => pattern.exec(element.textContent)?.[1],
      sought,
      { timeout: limitMs, polling: 50 },
    );
    exitCode = Number(await code.jsonValue());
  } catch (error) {
    if (!(error instanceof errors.TimeoutError)) throw error;
    // The third ends a program that handles the first two.
    for (let press = 0; press < 3; press++) await page.keyboard.press('Control+c');
  }
  const ms = performance.now() - start;

  await enter(`touch /tmp/${mark}; cp /tmp/${mark} ${SAVED_OUTPUT}; echo ${mark}-$?.`);
  await screen.getByText(`${mark}-0.`).waitFor();
  const output = new TextDecoder().decode((await exportFiles(page))[SAVED_OUTPUT]);
  await enter(`rm ${SAVED_OUTPUT}; echo ${mark}+$?.`);
  await screen.getByText(`${mark}+0.`).waitFor();
  return { exitCode, ms, output };
}

/** Lets a sealed browser read `registry`, and nothing else, from loopback. */
export function proxyTo(registry: string): ReturnType<typeof listen> {
  const base = registry.replace(/\/*$/, '');
  return listen(({ url = '/', headers: { accept = '*/*' } }, response) => {
    response.setHeader('access-control-allow-origin', '*');
    fetch(`${base}/${url.slice(1)}`, { headers: { accept } })
      .then(async (answer) => {
        const body = Buffer.from(await answer.arrayBuffer());
        response.writeHead(answer.status).end(body);
      })
      .catch(() => response.writeHead(502).end());
  });
}
