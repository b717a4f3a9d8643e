import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localSandboxes, openProject } from '../../shell/sandbox.fixture';
import { TextService } from '../text-service';

const nextSandbox = localSandboxes();

const text = fc
  .array(fc.constantFrom('a\n', 'Ab c\n', '\n', 'é\r\n', '}\n', 'a'), { maxLength: 14 })
  .map((lines) => lines.join(''));

test("the shell's grep and rg print the same with the index as without", async () => {
  const service = new TextService();
  let questions = 0;
  const indexed = localSandboxes(
    undefined,
    (...asked) => (questions++, service.candidates(...asked)),
  );
  const pattern = fc.constantFrom('Ab', 'ab|é', 'b? c', '^a$', 'zz', 'A(b|x) c');
  const options = fc.constantFrom('-n', '-il', '-c', '-v', '-w -A1');
  await fc.assert(
    fc.asyncProperty(text, text, text, pattern, options, async (a, b, c, pattern, options) => {
      const files = {
        a,
        'd/b': b,
        'd/e/c': c,
        'd/.ignore': 'c\n',
        '.gitignore': 'b\n',
        bin: `\0${a}`,
      };
      const line = ['grep -rE', 'rg', 'cd d; rg']
        .map((it) => `${it} ${options} '${pattern}'; echo $?`)
        .join('; ');
      const [plain, narrowed] = [
        await openProject(files, nextSandbox()),
        await openProject(files, indexed()),
      ];
      expect(await narrowed.run(line)).toEqual(await plain.run(line));
    }),
    { numRuns: 8 },
  );
  expect(questions).toBeGreaterThan(0);
}, 90_000);
