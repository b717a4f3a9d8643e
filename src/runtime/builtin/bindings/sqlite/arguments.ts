// Checks of what programs pass to `node:sqlite`, with Node's codes and words.
import { codedError, type Callable } from '../../process/values';

interface Kinds {
  'a boolean': boolean;
  'a string': string;
  'an integer': number;
  'a function': Callable;
  'an object': object;
  'a Uint8Array': Uint8Array;
}

const TESTS: { [Kind in keyof Kinds]: (value: unknown) => boolean } = {
  'a boolean': (value) => typeof value === 'boolean',
  'a string': (value) => typeof value === 'string',
  'an integer': (value) => typeof value === 'number' && value === (value | 0),
  'a function': (value) => typeof value === 'function',
  'an object': (value) => value === Object(value),
  // By its tag, since a test runner's context has classes of its own.
  'a Uint8Array': (value) => Object.prototype.toString.call(value) === '[object Uint8Array]',
};

export function is<Kind extends keyof Kinds>(value: unknown, kind: Kind): value is Kinds[Kind] {
  return TESTS[kind](value);
}

export function invalidState(message: string): Error {
  return codedError('ERR_INVALID_STATE', message);
}

export function invalidType(message: string): Error {
  return codedError('ERR_INVALID_ARG_TYPE', message, TypeError);
}

export function illegalConstructor(): Error {
  return codedError('ERR_ILLEGAL_CONSTRUCTOR', 'Illegal constructor');
}

export function argument<Kind extends keyof Kinds>(
  name: string,
  value: unknown,
  kind: Kind,
): Kinds[Kind] {
  if (!is(value, kind)) throw invalidType(`The "${name}" argument must be ${kind}.`);
  return value;
}

/** An argument of options, which may be left out, as may each option. */
export class Options {
  private readonly given: object;

  constructor(
    given: unknown = {},
    private readonly name = 'options',
  ) {
    this.given = argument(name, given, 'an object');
  }

  raw(key: string): unknown {
    return Reflect.get(this.given, key);
  }

  get<Kind extends keyof Kinds>(key: string, kind: Kind): Kinds[Kind] | undefined {
    const value = this.raw(key);
    return value === undefined ? undefined : argument(`${this.name}.${key}`, value, kind);
  }
}

/** A database's path, or its `file:` URL, which SQLite reads itself. */
export function locationOf(path: unknown): string {
  const href = is(path, 'an object') && 'href' in path ? path.href : undefined;
  if (typeof href === 'string' && !href.startsWith('file:')) {
    throw codedError('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file:', TypeError);
  }
  const location = is(path, 'a Uint8Array') ? new TextDecoder().decode(path) : (href ?? path);
  if (typeof location === 'string' && !location.includes('\0')) return location;
  throw invalidType('The "path" argument must be a string, Uint8Array, or URL without null bytes.');
}
