// Reads the first format of stored settings, in which each subject had a record of its own.
import { z } from 'zod';
import { readStored, type KeyValues } from '../base/stored';
import { bareUrl } from './providers';
import { preferencesSchema, type Key, type Preferences } from './settings';
import { webSettingsSchema } from './web';

const keySchema = z.object({ baseUrl: z.string(), value: z.string() });

const NAMES = ['preferences', 'api-key', 'api-keys', 'git', 'git-tokens', 'web'] as const;

/** The records in `storage` laid over `defaults`, or `null` if it has none. */
export function fromFirstFormat(
  storage: KeyValues,
  defaults: Preferences,
  isLasting: boolean,
): Preferences | null {
  if (NAMES.every((name) => storage.getItem(`sandlark.${name}`) === null)) return null;
  const record = <Value>(name: (typeof NAMES)[number], schema: z.ZodType<Value>): Value | null =>
    readStored(storage, `sandlark.${name}`, schema);
  const keysOf = (entries: (readonly [string, string])[]): Record<string, Key> =>
    Object.fromEntries(entries.map(([at, value]) => [at, { value, remember: isLasting }]));

  const chosen = record('preferences', z.object({ preferences: preferencesSchema }))?.preferences;
  const single = record('api-key', keySchema);
  const keys = record('api-keys', z.object({ keys: z.array(keySchema) }))?.keys;
  const apiKeys = (keys ?? (single ? [single] : [])).map(
    ({ baseUrl, value }) => [bareUrl(baseUrl), value] as const,
  );
  const git = record('git-tokens', z.object({ tokens: z.record(z.string(), z.string()) }));
  const services = record('web', z.object({ web: webSettingsSchema, remember: z.boolean() }));

  return preferencesSchema.parse({
    ...(chosen ? withTokensRemembered(chosen) : defaults),
    apiKeys: { ...defaults.apiKeys, ...keysOf(apiKeys) },
    git: record('git', preferencesSchema.shape.git) ?? defaults.git,
    gitTokens: { ...defaults.gitTokens, ...keysOf(Object.entries(git?.tokens ?? {})) },
    web: services ? { ...services.web, remember: services.remember } : defaults.web,
  });
}

export function dropFirstFormat(storage: KeyValues): void {
  for (const name of NAMES) storage.removeItem(`sandlark.${name}`);
}

/** That format always kept the tokens of servers and tools. */
function withTokensRemembered(chosen: Preferences): Preferences {
  const servers = Object.entries(chosen.mcpServers);
  return {
    ...chosen,
    mcpServers: Object.fromEntries(
      servers.map(([name, server]) => [name, { ...server, remember: true }]),
    ),
    customTools: chosen.customTools.map((tool) => ({ ...tool, remember: true })),
  };
}
