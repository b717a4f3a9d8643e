// Run by the reference Node. Prints its library, and those of its tables that are the same on every
// system. The types are in src/runtime/builtin/process/library.ts.
const { execFileSync } = module.require('node:child_process');
const { internalBinding } = module.require('internal/test/binding');

/** The bindings whose constants are Node's own, and not those of the system that it runs on. */
const PORTABLE = `async_wrap buffer contextify errors fs http2 http_parser module_wrap modules options
  performance pipe_wrap sqlite stream_wrap string_decoder task_queue tcp_wrap udp_wrap util v8 worker`;

/**
 * A copy of a number or a table, with its hidden members. Anything else gives `undefined`.
 * @type {(value: unknown) => unknown}
 */
const dataOf = (value) => {
  if (Array.isArray(value) || typeof value === 'number') return value;
  const table = Object(value);
  if (![null, Object.prototype].includes(Object.getPrototypeOf(table))) return undefined;
  const members = Object.getOwnPropertyNames(table).map((name) => [name, dataOf(table[name])]);
  const data = members.filter(([, member]) => member !== undefined);
  return data.length > 0 ? Object.fromEntries(data) : undefined;
};

const { crypto, zlib, trace, internal } = internalBinding('constants');
const options = internalBinding('options');
const { options: known, aliases } = options.getCLIOptionsInfo();
const values = {
  ...options.getCLIOptionsValues(),
  '--expose-internals': false,
  '--warnings': true,
};
const engineHelp = execFileSync(process.execPath, ['--v8-options'], { encoding: 'utf8' });

const facts = {
  versions: process.versions,
  release: { name: process.release.name, lts: process.release.lts },
  constants: { crypto, zlib, trace, internal },
  errorMessages: Object.fromEntries(internalBinding('uv').getErrorMap().values()),
  bindings: Object.fromEntries(
    PORTABLE.split(/\s+/).map((name) => [name, dataOf({ ...internalBinding(name) })]),
  ),
  symbols: Object.keys(internalBinding('symbols')),
  privateSymbols: Object.keys(internalBinding('util').privateSymbols),
  options: Object.fromEntries(
    [...known].map(([name, { type, envVarSettings, defaultIsTrue }]) => [
      name,
      [type, envVarSettings, defaultIsTrue, values[name]],
    ]),
  ),
  aliases: Object.fromEntries(aliases),
  engineFlags: engineHelp.match(/(?<=^ {2})--[\w-]+/gm)?.join(' '),
};
// JSON has no infinity, but reads a number that is too large as one.
const text = JSON.stringify(facts, (_key, value) => (value === Infinity ? '1e999' : value));
const { natives } = internalBinding('builtins');
console.log(JSON.stringify({ modules: natives, facts: text.replaceAll('"1e999"', '1e999') }));
