import { z } from 'zod';

export const modeSchema = z.enum(['manual', 'edits', 'full']);
export const actionClassSchema = z.enum(['read', 'write', 'delete', 'shell', 'custom']);
export const tierSchema = z.enum(['light', 'heavy', 'critical']);

export type Mode = z.infer<typeof modeSchema>;
export type ActionClass = z.infer<typeof actionClassSchema>;
export type Tier = z.infer<typeof tierSchema>;

const pattern = z.string().trim().min(1).optional();

/** A rule applies where all the conditions that it names hold. `*` is a wildcard in each. */
export const ruleSchema = z
  .strictObject({
    effect: z.enum(['deny', 'ask']),
    /** A tool's name, such as `delete`. */
    tool: pattern,
    /** A glob, such as `.env*` or `secrets/**`. */
    path: pattern,
    /** A program with any of its words, in order, such as `git push`. */
    command: pattern,
    /** A host name, such as `*.example.com`. */
    host: pattern,
  })
  .refine((rule) => rule.tool ?? rule.path ?? rule.command ?? rule.host, {
    error: 'A rule needs a tool, a path, a command or a host',
  });

export type Rule = z.infer<typeof ruleSchema>;

export const profileSchema = z.enum(['read-only', 'no-network']);
export type Profile = z.infer<typeof profileSchema>;

/** A rule in words: "deny path .env". */
export function describeRule({ effect, ...conditions }: Rule): string {
  const named = Object.entries(conditions).filter(([, value]) => value);
  return `${effect} ${named.map((condition) => condition.join(' ')).join(', ')}`;
}
