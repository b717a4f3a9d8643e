import type { Runtime } from '../port';

/** Two programs that must fail, and how. A runtime that gave either a 0 would pass broken code. */
const FAILURES = [
  { script: 'process.exitCode = 7', exitCode: 7 },
  { script: "setTimeout(() => { throw new Error('on purpose') })", exitCode: 1 },
];

/**
 * Rejects unless a file can be written, `node` can run it, what that changed can be seen, and a
 * program that fails is seen to fail.
 */
export async function selfCheck(runtime: Runtime): Promise<void> {
  const writing = { script: "require('fs').writeFileSync('answer.txt', 'written')", exitCode: 0 };
  await Promise.all(
    [writing, ...FAILURES].map(async ({ script, exitCode }, index) => {
      const actual = await runNode(runtime, `check-${index}.cjs`, script);
      if (actual !== exitCode) throw new Error(`node exited with ${actual}, and not ${exitCode}.`);
    }),
  );
  const changes = await runtime.takeChanges();
  if (!changes.some(({ path, entry }) => path === 'answer.txt' && entry?.kind === 'file')) {
    throw new Error('a file that node wrote was not seen.');
  }
  await runtime.removeOwned('');
}

async function runNode(runtime: Runtime, path: string, script: string): Promise<number> {
  await runtime.sync([{ path, entry: { kind: 'file', bytes: new TextEncoder().encode(script) } }]);
  return runtime.spawn(
    { argv: ['node', path], cwd: '', env: {}, stdin: new Uint8Array() },
    {
      onOutput: () => undefined,
      runShell: () => ({ exit: Promise.resolve(127), kill: () => undefined }),
    },
  ).exit;
}
