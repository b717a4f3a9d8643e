import { writeFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { runs } from '../support/damage';
import { openTwins, type Files, type Twins } from '../support/parity';

export interface Subject {
  readonly name: string;
  readonly files: () => Files;
  readonly line: string;
  /** The lines of output that give the verdict. By default, a test runner's totals. */
  readonly verdict?: RegExp;
  /** What the verdict says before anything is broken. */
  readonly expected: RegExp;
  /** A change to one line that makes the command fail. */
  readonly fault?: readonly [path: string, from: string, to: string];
  /** It runs in `npm test`. The others are tagged `@extended`. */
  readonly isQuick?: boolean;
}

const TOTALS = /(?<=^[#ℹ] )(tests|pass|fail) +\d+$|\d+ (passing|failing)|(Total|Passed): +\d+/gm;

/** A failure that a race can lose shows only in some runs, so `FUZZ=30` repeats each broken one. */
const BROKEN_RUNS = runs(1).numRuns;

/** Tests that each subject gets the same verdict in the page as under real Node. */
export function compareWithNode(project: string, subjects: readonly Subject[]) {
  let twins: Twins;
  test.beforeAll(async ({ browser }) => {
    // On a first run, this is when real npm downloads the project's packages.
    test.setTimeout(300_000);
    twins = await openTwins(browser, project);
  });
  test.afterAll(() => twins?.close());

  for (const { name, files, line, verdict = TOTALS, expected, fault, isQuick } of subjects) {
    const folder = name.replace(/\W+/g, '-');

    const outcomeOf = ({ exitCode, stdout, stderr }) => ({
      exitCode,
      verdict: (stdout + stderr).match(verdict)?.join('\n') ?? '',
    });

    async function agreedOutcome() {
      const results = await Promise.all([twins.natively(line, folder), twins.inPage(line, folder)]);
      const [real, ours] = results.map(outcomeOf);
      const log = test.info().outputPath('in-page.log');
      writeFileSync(log, results[1].stdout + results[1].stderr);
      expect(ours, `The page's output is in ${log}`).toEqual(real);
      return real;
    }

    const title = `${name}: \`${line}\` agrees with Node${fault ? ', also with a line broken' : ''}`;
    test(title, { tag: isQuick ? [] : '@extended' }, async () => {
      test.setTimeout((2 + BROKEN_RUNS) * test.info().timeout);
      const sound = files();
      await twins.write(sound, folder);
      expect(await agreedOutcome()).toEqual({
        exitCode: 0,
        verdict: expect.stringMatching(expected),
      });
      if (!fault) return;

      const [path, from, to] = fault;
      await twins.write({ [path]: sound[path].toString().replace(from, to) }, folder);
      const broken = await agreedOutcome();
      expect(broken.exitCode).not.toBe(0);
      expect(broken.verdict).not.toBe('');
      for (let run = 1; run < BROKEN_RUNS; run++)
        expect(outcomeOf(await twins.inPage(line, folder)), `Run ${run + 1}`).toEqual(broken);
    });
  }
}
