import { z } from 'zod';
import { customToolSchema, type CustomTool } from './custom-tools';
import { mcpServerSchema, writtenServerSchema, type McpServers } from './mcp';
import { modelSchema } from './providers';
import { modeSchema, profileSchema, ruleSchema, type Mode, type Profile, type Rule } from './rules';
import type { WebSettings } from './web';

export const DEFAULT_STEP_LIMIT = 400;

/** What a host and a user can both set. */
const sharedSchema = z.object({
  model: modelSchema.optional(),
  runtime: z.enum(['auto', 'webcontainer', 'builtin']).optional(),
  npmRegistry: z.string().optional(),
  planLocation: z.enum(['project', 'browser']).optional(),
  verify: z.boolean().optional(),
  verifyCommand: z.string().trim().optional(),
  stepLimit: z.int().positive().optional(),
  rules: z.array(ruleSchema).default([]),
  profiles: z.array(profileSchema).default([]),
});

/** `config.json`: a host's defaults. Fields that this version does not know are passed over. */
export const hostConfigSchema = sharedSchema.extend({
  gitProxy: z.url().optional(),
  offline: z.boolean().optional(),
  webContainerClientId: z.string().trim().min(1).optional(),
  mcpServers: z.record(z.string(), writtenServerSchema).optional(),
});

/** What the user has chosen, as this browser keeps it. The key is kept apart. */
export const preferencesSchema = sharedSchema.extend({
  mode: modeSchema.default('manual'),
  memory: z.boolean().default(false),
  mcpServers: z.record(z.string(), mcpServerSchema).optional(),
  customTools: z.array(customToolSchema).readonly().optional(),
  disabledTools: z.array(z.string()).readonly().optional(),
  /** By project: the outside hosts that its preview may reach. */
  previewHosts: z.record(z.string(), z.array(z.string()).readonly()).optional(),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
});

export type HostConfig = z.infer<typeof hostConfigSchema>;
export type Preferences = z.infer<typeof preferencesSchema>;
export type ModelSettings = z.infer<typeof modelSchema> & { readonly apiKey: string };

/** What the agent works with. */
export interface Settings {
  readonly model: ModelSettings | null;
  readonly mode: Mode;
  readonly memory: boolean;
  readonly planLocation: 'project' | 'browser';
  /** Whether a turn that changed files ends with a check. By default it does. */
  readonly verify?: boolean;
  /** The check to run in place of the project's own. */
  readonly verifyCommand?: string;
  /** The replies after which a turn pauses. */
  readonly stepLimit?: number;
  readonly mcpServers?: McpServers;
  readonly customTools?: readonly CustomTool[];
  /** The built-in tools that are switched off. */
  readonly disabledTools?: readonly string[];
  readonly rules: readonly Rule[];
  readonly profiles: readonly Profile[];
  readonly web: WebSettings;
}

/** The user's choices override the host's defaults. Rules and profiles add up: none is lifted. */
export function resolveSettings(
  host: HostConfig,
  user: Preferences,
  apiKey: string,
): Omit<Settings, 'web'> {
  const model = user.model ?? host.model;
  return {
    model: model ? { ...model, apiKey } : null,
    mode: user.mode,
    memory: user.memory,
    planLocation: user.planLocation ?? host.planLocation ?? 'project',
    verify: user.verify ?? host.verify,
    verifyCommand: user.verifyCommand ?? host.verifyCommand,
    stepLimit: user.stepLimit ?? host.stepLimit,
    mcpServers: { ...host.mcpServers, ...user.mcpServers },
    customTools: user.customTools,
    disabledTools: user.disabledTools,
    rules: [...host.rules, ...user.rules],
    profiles: [...new Set([...host.profiles, ...user.profiles])],
  };
}
