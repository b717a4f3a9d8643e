import { codedError } from '../process/errors';

/** `process.env`, which keeps all that it is given as text. */
export function createEnvironment(): Record<string, string> {
  function set(variables: object, name: string | symbol, value: unknown): boolean {
    if (typeof name === 'symbol' || typeof value === 'symbol') {
      throw new TypeError('Cannot convert a Symbol value to a string');
    }
    return name === '' || Reflect.set(variables, name, String(value));
  }
  return new Proxy<Record<string, string>>(
    {},
    {
      set,
      defineProperty(variables, name, descriptor) {
        const { configurable, enumerable, writable } = descriptor;
        if (configurable && enumerable && writable) return set(variables, name, descriptor.value);
        const message =
          'get' in descriptor || 'set' in descriptor
            ? "'process.env' does not accept an accessor(getter/setter) descriptor"
            : "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
        throw codedError('ERR_INVALID_OBJECT_DEFINE_PROPERTY', message, TypeError);
      },
    },
  );
}

/** A `.env` file, as Node reads one. */
export function parseEnv(text: string): Record<string, string> {
  const assignments = text.matchAll(
    /^\s*(?:export\s+)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])([^]*?)\2|([^#\r\n]*))/gm,
  );
  const entries = [...assignments].map(
    ([, name = '', quote, quoted = '', bare = '']): [string, string] => {
      if (!quote) return [name, bare.trim()];
      return [name, quote === '"' ? quoted.replaceAll('\\n', '\n') : quoted];
    },
  );
  return Object.fromEntries(entries);
}
