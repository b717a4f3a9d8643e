import { absolutePathOf, PROJECT_ROOT } from '../../fs/paths';
import type { Mount, Runtime } from '../port';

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
  const mount = await runtime.mount([]);
  const writing = { script: "require('fs').writeFileSync('answer.txt', 'written')", exitCode: 0 };
  await Promise.all(
    [writing, ...FAILURES].map(async ({ script, exitCode }, index) => {
      const actual = await runNode(mount, absolutePathOf(`check-${index}.cjs`), script);
      if (actual !== exitCode) throw new Error(`node exited with ${actual}, and not ${exitCode}.`);
    }),
  );
  const { changes } = await mount.takeChanges(1);
  if (
    !changes.some(
      ({ path, entry }) => path === absolutePathOf('answer.txt') && entry?.kind === 'file',
    )
  ) {
    throw new Error('a file that node wrote was not seen.');
  }
  await mount.close();
}

async function runNode(mount: Mount, path: string, script: string): Promise<number> {
  await mount.sync([{ path, entry: { kind: 'file', bytes: new TextEncoder().encode(script) } }]);
  return mount.spawn(
    { group: 1, argv: ['node', path], cwd: PROJECT_ROOT, env: {}, stdin: new Uint8Array() },
    {
      onOutput: () => undefined,
      runShell: () => ({ exit: Promise.resolve(127), kill: () => undefined }),
    },
  ).exit;
}
