// Run by the reference Node. Prints its library, and those of its tables that are the same on every
// system. The types are in src/runtime/builtin/process/library.ts.
const { execFileSync } = module.require('node:child_process');
const { internalBinding } = module.require('internal/test/binding');

const { crypto, zlib, trace, internal } = internalBinding('constants');
const { methods, allMethods } = internalBinding('http_parser');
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
  http: { methods, allMethods },
  http2: internalBinding('http2').constants,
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
