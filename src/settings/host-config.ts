// The optional `config.json` beside the page: a host's defaults, and the rules that it imposes.
import { parse, printParseErrorCode, visit, type ParseError } from 'jsonc-parser';
import { z } from 'zod';
import { messageOf } from '../base/errors';
import { decodeText } from '../fs/text';
import { modelSchema } from './providers';
import { hostConfigSchema, type HostConfig } from './settings';

export interface LoadedConfig {
  readonly config: HostConfig;
  readonly problem?: string;
}

interface Fault {
  /** The field of the file that it is in, as written there. */
  readonly field: string;
  readonly text: string;
}

/** The page waits for the file, so a host that never answers must not keep it blank. */
const TIMEOUT_MS = 10_000;
/** However they are spelled, these were meant to limit the agent. */
const LIMITS = /^[\W_]*(rule|profile)s?[\W_]*$/i;
const NEXT_STEP = 'Correct it, or tell whoever hosts this page, and reload.';

const NO_CONFIG: LoadedConfig = { config: hostConfigSchema.parse({}) };
const objectSchema = z.record(z.string(), z.unknown());

export async function loadHostConfig(): Promise<LoadedConfig> {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch('config.json', { cache: 'no-cache', signal });
    if (response.status >= 500 || [408, 429].includes(response.status)) {
      return withoutRules(`the host answered ${response.status}`);
    }
    if (!response.ok) return NO_CONFIG;
    const file = decodeText(new Uint8Array(await response.arrayBuffer()));
    return file ? parseHostConfig(file.text) : withoutRules('it is not text');
  } catch (error) {
    return withoutRules(messageOf(error));
  }
}

/** Reads JSON with comments. A faulty field is named and left out, and the others apply. */
export function parseHostConfig(written: string): LoadedConfig {
  // Many hosts answer for a missing file with their index page.
  if (/^\s*(<|$)/.test(written)) return NO_CONFIG;
  const text = written.replace(/^\ufeff/, '');
  const errors: ParseError[] = [];
  const json: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    return withoutRules(`it is not JSON: ${printParseErrorCode(errors[0].error)} on line ${line}`);
  }
  const file = objectSchema.safeParse(json ?? {}).data;
  if (!file) return withoutRules('it must be one object, in braces');

  // A template with nothing to fill in leaves a field empty.
  const given = Object.entries(file).filter(([, value]) => value !== null && value !== '');
  const issues = hostConfigSchema.safeParse(Object.fromEntries(given)).error?.issues ?? [];
  const sound = given.filter(([field]) => !issues.some(({ path }) => path[0] === field));
  const config = hostConfigSchema.parse(Object.fromEntries(sound));

  const faults: Fault[] = [
    ...issues.map(({ path, message }) => ({
      field: String(path[0]),
      text: `${path.join('.')}: ${message}`,
    })),
    ...unknownIn(file, hostConfigSchema),
    ...unknownIn(file.model, modelSchema).map((fault) => ({
      field: 'model',
      text: `model: ${fault.text}`,
    })),
    ...repeatedIn(text),
  ];
  if (faults.length === 0) return { config };
  const causes = faults.map((fault) => fault.text).join('; ');
  if (faults.some(({ field }) => LIMITS.test(field))) return withoutRules(causes, config);
  return { config, problem: `Part of config.json is not used (${causes}). ${NEXT_STEP}` };
}

function unknownIn(value: unknown, { shape }: z.ZodObject): Fault[] {
  const known = ['$schema', ...Object.keys(shape)];
  const letters = (name: string): string => name.toLowerCase().replace(/[\W_]|s$/g, '');
  return Object.keys(objectSchema.safeParse(value).data ?? {})
    .filter((field) => !known.includes(field))
    .map((field) => {
      const meant = known.find((name) => letters(name) === letters(field));
      return { field, text: `there is no field “${field}”${meant ? `, but “${meant}”` : ''}` };
    });
}

/** Of two fields with one name, JSON keeps only the last. */
function repeatedIn(text: string): Fault[] {
  const seen = new Set<string>();
  const faults: Fault[] = [];
  visit(text, {
    onObjectProperty(name, _offset, _length, _line, _column, holder) {
      const path = [...holder(), name];
      const place = path.join('.');
      if (seen.has(place)) faults.push({ field: String(path[0]), text: `${place} is given twice` });
      seen.add(place);
    },
  });
  return faults;
}

/** With the host's limits unknown, the strictest ones stand in for them. */
function withoutRules(cause: string, config = NO_CONFIG.config): LoadedConfig {
  const problem = `The rules in config.json cannot be read (${cause}), so the agent does not run. ${NEXT_STEP}`;
  return {
    config: { ...config, profiles: ['read-only', 'no-network'], refusal: problem },
    problem,
  };
}
