// Node 20 does not run TypeScript, so Vite loads the command.
import { runnerImport } from 'vite';

await runnerImport('./parity/main.ts', { logLevel: 'error' });
