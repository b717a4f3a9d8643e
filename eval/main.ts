import { chromium } from '@playwright/test';
import { lightLaunch, SEALED } from '../e2e/support/chromium';
import { messageOf } from '../src/base/errors';
import { attempt } from './attempt';
import { passes } from './judge';
import { readOptions, USAGE, type Options } from './options';
import { serveBuild, withProject } from './page';
import { HEADER, rowOf, totalOf, type Outcome } from './report';

async function evaluate(url: string, options: Options): Promise<void> {
  const isLocal = ['localhost', '127.0.0.1'].includes(new URL(options.model.baseUrl).hostname);
  const browser = await chromium.launch(lightLaunch(isLocal ? SEALED : []));
  try {
    const outcomes: Outcome[] = [];
    console.log(HEADER);
    for (const task of options.tasks) {
      const tried = await withProject(browser, url, task.files, (page) =>
        attempt(page, task.request, options),
      );
      const judged = { ...tried.files, ...task.fixed };
      const isSolved = await withProject(browser, url, judged, (page) => passes(page, task));
      const outcome = { ...tried, name: task.name, isSolved };
      outcomes.push(outcome);
      console.log(rowOf(outcome));
    }
    console.log(`\n${options.model.name}: ${totalOf(outcomes)}`);
  } finally {
    await browser.close();
  }
}

async function main(options: Options): Promise<void> {
  const site = await serveBuild({ model: options.model });
  try {
    await evaluate(site.url, options);
  } finally {
    await site.close();
  }
}

try {
  const options = readOptions(process.argv.slice(2), process.env);
  if (options) await main(options);
  else console.log(USAGE);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
