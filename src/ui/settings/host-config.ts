import { messageOf } from '../../base/errors';
import { hostConfigSchema, type HostConfig } from '../../settings/settings';

export interface LoadedConfig {
  readonly config: HostConfig;
  readonly problem?: string;
}

/** The page waits for the file, so a host that never answers must not keep it blank. */
const TIMEOUT_MS = 10_000;

const NO_CONFIG: LoadedConfig = { config: hostConfigSchema.parse({}) };

/** Reads the optional `config.json` beside the page. */
export async function loadHostConfig(): Promise<LoadedConfig> {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch('config.json', { cache: 'no-cache', signal });
    if (response.status >= 500) return unusable(`the host answered ${response.status}`);
    return response.ok ? parseHostConfig(await response.text()) : NO_CONFIG;
  } catch (error) {
    return unusable(messageOf(error));
  }
}

export function parseHostConfig(text: string): LoadedConfig {
  // Many hosts answer for a missing file with their index page.
  if (/^\s*(<|$)/.test(text)) return NO_CONFIG;
  try {
    const json: unknown = JSON.parse(text.trim());
    const { data, error } = hostConfigSchema.safeParse(json);
    if (data) return { config: data };
    const faults = error.issues.map(
      ({ path, message }) => `${path.join('.') || 'file'}: ${message}`,
    );
    // A slip in the model's name must not lift the host's rules.
    const limits = hostConfigSchema.pick({ rules: true, profiles: true }).safeParse(json).data;
    return unusable(faults.join('; '), limits);
  } catch (error) {
    return unusable(`it is not JSON: ${messageOf(error)}`);
  }
}

function unusable(fault: string, limits?: HostConfig): LoadedConfig {
  const lost = limits ? 'its defaults' : 'its defaults or rules';
  return {
    config: limits ?? NO_CONFIG.config,
    problem: `config.json cannot be used (${fault}), so none of ${lost} apply. Correct it, or tell whoever hosts this page, and reload.`,
  };
}
