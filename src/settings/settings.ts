import { z } from 'zod';
import { customToolSchema, type CustomTool } from './custom-tools';
import { hookSchema, type HookSettings } from './hooks';
import {
  mcpLoginSchema,
  mcpServerSchema,
  writtenServerSchema,
  type McpLogin,
  type McpServers,
} from './mcp';
import { modelSchema } from './providers';
import { modeSchema, profileSchema, ruleSchema, type Mode, type Profile, type Rule } from './rules';
import { webSettingsSchema, type WebSettings } from './web';

export const DEFAULT_STEP_LIMIT = 400;

const amountSchema = z.strictObject({
  /** Sent and received, cached or not. */
  tokens: z.int().positive().optional(),
  dollars: z.number().positive().optional(),
});

const spendingCapSchema = z.strictObject({
  turn: amountSchema.optional(),
  conversation: amountSchema.optional(),
});

/** What a host and a user can both set. */
const sharedSchema = z.object({
  model: modelSchema.optional(),
  runtime: z.enum(['auto', 'webcontainer', 'builtin']).optional(),
  npmRegistry: z.string().optional(),
  planLocation: z.enum(['project', 'browser']).optional(),
  verify: z.boolean().optional(),
  verifyCommand: z.string().trim().optional(),
  stepLimit: z.int().positive().optional(),
  spendingCap: spendingCapSchema.optional(),
  rules: z.array(ruleSchema).default([]),
  profiles: z.array(profileSchema).default([]),
});

/** `config.json`: a host's defaults. */
export const hostConfigSchema = sharedSchema.extend({
  gitProxy: z.url().optional(),
  pipIndex: z.url().optional(),
  pyodideIndex: z.url().optional(),
  offline: z.boolean().optional(),
  webContainerClientId: z.string().trim().min(1).optional(),
  mcpServers: z.record(z.string(), writtenServerSchema).optional(),
});

const keySchema = z.object({
  value: z.string(),
  /** Whether it outlives the tab. */
  remember: z.boolean(),
});

const gitSchema = z.object({
  identity: z.object({ name: z.string(), email: z.string() }).optional(),
  /** One that the user named, which is consent to it. */
  proxy: z.string().optional(),
  /** The consent given to the host's proxy or the public one. It lapses if that changes. */
  agreed: z.object({ proxy: z.string(), carries: z.enum(['code', 'tokens']) }).optional(),
});

/** All that the user has chosen. A stored format: add to it, never change it. */
export const preferencesSchema = sharedSchema.extend({
  mode: modeSchema.default('manual'),
  memory: z.boolean().default(false),
  mcpServers: z.record(z.string(), mcpServerSchema).default({}),
  /** By `loginKeyOf`. */
  mcpLogins: z.record(z.string(), mcpLoginSchema.extend({ remember: z.boolean() })).default({}),
  customTools: z.array(customToolSchema).readonly().default([]),
  disabledTools: z.array(z.string()).readonly().default([]),
  hooks: z.array(hookSchema).readonly().default([]),
  approvedHooks: z.record(z.string(), z.string()).default({}),
  /** By project: the outside hosts that its preview may reach. */
  previewHosts: z.record(z.string(), z.array(z.string()).readonly()).default({}),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
  /** By base URL. A key goes only to the one that it was entered for. */
  apiKeys: z.record(z.string(), keySchema).default({}),
  git: gitSchema.default({}),
  /** By origin. */
  gitTokens: z.record(z.string(), keySchema).default({}),
  web: webSettingsSchema.prefault({}),
});

export type Key = z.infer<typeof keySchema>;
export type SpendingCap = z.infer<typeof spendingCapSchema>;
export type HostConfig = z.infer<typeof hostConfigSchema> & Pick<Settings, 'refusal'>;
export type Preferences = z.infer<typeof preferencesSchema>;
export type ModelSettings = z.infer<typeof modelSchema> & { readonly apiKey: string };

/** What the agent works with. */
export interface Settings extends HookSettings {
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
  /** The spending after which a turn pauses. By default there is no cap. */
  readonly spendingCap?: SpendingCap;
  readonly mcpServers?: McpServers;
  readonly mcpLogins?: Readonly<Record<string, McpLogin>>;
  readonly customTools?: readonly CustomTool[];
  /** The built-in tools that are switched off. */
  readonly disabledTools?: readonly string[];
  readonly rules: readonly Rule[];
  readonly profiles: readonly Profile[];
  readonly web: WebSettings;
  /** Why the agent must not run at all: the host's rules could not be read. */
  readonly refusal?: string;
}

/** The user's choices override the host's defaults. Rules and profiles add up: none is lifted. */
export function resolveSettings(host: HostConfig, user: Preferences, apiKey: string): Settings {
  const model = user.model ?? host.model;
  return {
    model: model ? { ...model, apiKey } : null,
    mode: user.mode,
    memory: user.memory,
    planLocation: user.planLocation ?? host.planLocation ?? 'project',
    verify: user.verify ?? host.verify,
    verifyCommand: user.verifyCommand ?? host.verifyCommand,
    stepLimit: user.stepLimit ?? host.stepLimit,
    spendingCap: user.spendingCap ?? host.spendingCap,
    mcpServers: { ...host.mcpServers, ...user.mcpServers },
    mcpLogins: user.mcpLogins,
    customTools: user.customTools,
    disabledTools: user.disabledTools,
    hooks: user.hooks,
    approvedHooks: user.approvedHooks,
    rules: [...host.rules, ...user.rules],
    profiles: [...new Set([...host.profiles, ...user.profiles])],
    web: user.web,
    refusal: host.refusal,
  };
}

/** An empty value forgets the key. */
export function withKey(keys: Record<string, Key>, address: string, key: Key): Record<string, Key> {
  const entries = Object.entries({ ...keys, [address]: key });
  return Object.fromEntries(entries.filter(([, { value }]) => value));
}
