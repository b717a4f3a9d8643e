/** The programs that `runPackageTool` answers for. They shadow a package's bin of the same name. */
export const PACKAGE_TOOLS: readonly string[] = ['npm', 'npx', 'pnpm', 'pnpx', 'yarn', 'c8'];

/** Refills `node_modules` from the cache. Only the kernel starts it. */
export const RESTORE_TOOL = 'npm-restore';

/** `node --run`, which Node does in its native half. Only `node` starts it. */
export const NODE_RUN_TOOL = 'node-run';
