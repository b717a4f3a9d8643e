// Commands that run as the agent works. A stored format: add to it, never change it.
import { z } from 'zod';

/** Where a project keeps its own. */
export const HOOKS_FILE = '.sandlark/hooks.json';

export const hookMomentSchema = z.enum(['after-edit', 'before-command', 'turn-end']);

export const hookSchema = z.strictObject({
  on: hookMomentSchema,
  /** A glob for the files or, before a command, a pattern as in a rule. By default, any. */
  match: z.string().trim().min(1).optional(),
  /** A shell line, in which `{{files}}` or `{{command}}` stands for what matched. */
  run: z.string().trim().min(1),
});

export type HookMoment = z.infer<typeof hookMomentSchema>;
export type Hook = z.infer<typeof hookSchema>;

/** Why it could never run, if it could not. */
export function faultInHook({ on, run }: Hook): string | null {
  const own = on === 'before-command' ? 'command' : 'files';
  const other = [...run.matchAll(/\{\{ *([A-Za-z_]\w*) *\}\}/g)].find(([, name]) => name !== own);
  return other ? `It has no ${other[0]}, only {{${own}}}.` : null;
}

export interface HookSettings {
  /** The user's own, which run in every project. */
  readonly hooks?: readonly Hook[];
  /** By project: the version of its hooks that the user has reviewed. */
  readonly approvedHooks?: Readonly<Record<string, string>>;
}

/** The code that runs hooks is loaded only if so. */
export function mayHaveHooks({ hooks = [], approvedHooks = {} }: HookSettings): boolean {
  return hooks.length + Object.keys(approvedHooks).length > 0;
}
