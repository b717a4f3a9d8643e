// Requirements as PEP 508 writes them, and whether they apply here.
import { satisfies, valid, validRange } from '@renovatebot/pep440';
import {
  parsePipRequirementsLine,
  type EnvironmentMarker,
  type ProjectNameRequirement,
  type ProjectURLRequirement,
} from 'pip-requirements-js';
import { PYTHON_MINOR, PYTHON_VERSION } from '../names';
import { normalName, PipError } from './protocol';

export interface Requirement {
  readonly name: string;
  readonly extras: readonly string[];
  /** As in `>=2,<3`. Empty for any version. */
  readonly range: string;
  /** The only files that may serve, by their SHA-256, from a requirements file's `--hash`. */
  readonly hashes?: readonly string[];
}

const ENVIRONMENT: Readonly<Record<string, string>> = {
  python_version: PYTHON_MINOR,
  python_full_version: PYTHON_VERSION,
  implementation_version: PYTHON_VERSION,
  implementation_name: 'cpython',
  platform_python_implementation: 'CPython',
  os_name: 'posix',
  sys_platform: 'linux',
  platform_system: 'Linux',
  platform_machine: 'wasm32',
};

/** Those of the lines that apply here. @param extra Is set when they are read for that extra. */
export function requirementsIn(lines: readonly string[], extra = ''): Requirement[] {
  return lines.flatMap((line) => {
    const parsed = parse(line);
    if (parsed.environmentMarkerTree && !holds(parsed.environmentMarkerTree, extra)) return [];
    if (parsed.type === 'ProjectURL')
      throw new PipError(
        `${line}: this pip installs from the index and from folders, not from addresses.`,
      );
    const range = (parsed.versionSpec ?? []).map(({ operator, version }) => operator + version);
    const extras = (parsed.extras ?? []).map(normalName);
    return [{ name: normalName(parsed.name), extras, range: range.join() }];
  });
}

function parse(line: string): ProjectNameRequirement | ProjectURLRequirement {
  try {
    const parsed = parsePipRequirementsLine(line.trim());
    if (parsed && 'name' in parsed) return parsed;
  } catch {
    // Its message lists every character that the grammar expected.
  }
  throw new PipError(`Invalid requirement: ${line}`);
}

function holds(marker: EnvironmentMarker, extra: string): boolean {
  if (marker.operator === 'and') return holds(marker.left, extra) && holds(marker.right, extra);
  if (marker.operator === 'or') return holds(marker.left, extra) || holds(marker.right, extra);
  const words = [marker.left, marker.right].filter((word) => typeof word === 'string').map(String);
  const [left = '', right = ''] = words.map((word) => {
    if (word === 'extra') return extra;
    const value = /^['"]/.test(word) ? word.slice(1, -1) : (ENVIRONMENT[word] ?? '');
    return words.includes('extra') ? normalName(value) : value;
  });
  const operator: string = marker.operator;
  if (operator.endsWith('in')) return right.includes(left) === (operator === 'in');
  if (valid(left) && validRange(operator + right)) return allows(operator + right, left);
  return operator === '!=' ? left !== right : operator.includes('=') && left === right;
}

/** Whether a pre-release is wanted is for the resolver to decide. */
export function allows(range: string, version: string): boolean {
  return range === '' || satisfies(version, range, { prereleases: true });
}

export function textOf({ name, extras, range }: Requirement): string {
  return `${name}${extras.length > 0 ? `[${extras.join()}]` : ''}${range}`;
}
