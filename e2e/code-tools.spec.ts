import { call, expect, run, say, test } from './support/app';
import { fillRegistry } from './support/projects';
import { startRegistry } from './support/registry';

const SLOW = { timeout: 90_000 };

const PROJECT = {
  'package.json': JSON.stringify({ dependencies: { shop: '1.0.0' } }),
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      lib: ['es5'],
      types: [],
      strict: true,
      incremental: true,
      skipLibCheck: true,
    },
  }),
  'src/cart.ts':
    'import { price } from "shop";\nexport class Cart {\n  total(): string {\n    return price;\n  }\n}\n',
  'src/main.ts': 'import { Cart } from "./cart";\nexport const sum: string = new Cart().total();\n',
  'report.py': 'def report(cart):\n    return cart.total()\n',
  'slow.txt': `${'a'.repeat(60)}!\n`,
};

const MISMATCH = "error TS2322: Type 'number' is not assignable to type 'string'.";

test('the tools follow an install, an edit, a command and a restore @extended', async ({
  app,
  model,
  page,
}) => {
  test.slow();
  const registry = await startRegistry();
  await registry.publish(
    { name: 'shop', version: '1.0.0' },
    { 'index.d.ts': 'export const price: number;' },
  );
  await fillRegistry(registry, 'tools');
  await app.open(PROJECT, { config: { runtime: 'builtin', npmRegistry: registry.url } });
  await app.setMode('Full');

  let turns = 0;
  async function resultsOf(...calls) {
    const done = `Finished ${++turns}`;
    await app.send(`Turn ${turns}`, ...calls, say(done));
    await expect(app.transcript).toContainText(done, SLOW);
    await app.idle();
    return model.results().slice(-calls.length);
  }
  const check = call('check_errors', {});

  expect(
    await resultsOf(
      call('code_grep', { pattern: 'return (p|c)' }),
      call('code_grep', { pattern: '(a+)+$' }),
      call('code_search', { query: 'shopping cart totl' }),
      call('symbols', { name: 'report' }),
      call('references', { name: 'total' }),
      check,
      run('npm install'),
      check,
    ),
  ).toEqual([
    'report.py:2:5: [in report] return cart.total()\nsrc/cart.ts:4:5: [in Cart.total] return price;',
    'No line matches.',
    expect.stringMatching(/^src\/cart.ts\n/),
    'report.py:1:5: [function report] def report(cart):',
    expect.stringMatching(
      /^method Cart.total.*exact.*\nsrc\/main.ts:2:39: call.*\nIdentifiers.*\nreport.py:2/,
    ),
    expect.stringContaining('Dependencies are not installed (shop)'),
    expect.stringMatching(/^exit 0/),
    expect.stringContaining(`src/cart.ts:4:5: ${MISMATCH}`),
  ]);

  expect(
    await resultsOf(
      call('edit_file', { path: 'src/cart.ts', edits: [{ old: ': string', new: ': Number[]' }] }),
      run("sed -i 's/Number..//; s/():/(): number/' src/cart.ts"),
      call('check_errors', { path: 'src' }),
      call('write_file', { path: 'report.py', content: 'def report(:\n' }),
    ),
  ).toEqual([
    expect.stringMatching(
      /^Changed src\/cart.ts.\nNew type errors:\nsrc\/cart.ts:4:5: error TS2322/,
    ),
    expect.stringMatching(/^exit 0/),
    expect.stringMatching(/^1 error .*\nsrc\/main.ts:2:14: error TS2322/),
    expect.stringContaining('New syntax error:\nreport.py:1:'),
  ]);

  await app.restore(1);
  const [restored, , own, python] = await resultsOf(
    check,
    run('npm install -D typescript@5.9.3'),
    check,
    call('check_errors', { path: 'report.py' }),
  );
  expect(restored).toMatch(/^1 error \(TypeScript 6.*\nsrc\/cart.ts:4:5/);
  // The project's own compiler is a program, so it runs as a command and leaves no file behind.
  expect(own).toMatch(
    /Version 5\.9\.3\nsrc\/cart.ts\(4,5\): error TS2322.*\s+The \.py files were not checked: run ruff check\.$/,
  );
  expect(python).toMatch(/All checks passed!\s+Only Python was checked/);

  await page.getByRole('switch', { name: 'Plan' }).click();
  const [planning] = await resultsOf(check);
  expect(planning).toMatch(/^1 error \(TypeScript 6[^]*own TypeScript 5.9.3 could not be run/);
  registry.close();
});
