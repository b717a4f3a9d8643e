// The bindings that only tell facts: of the system, of the build, and of the command line.
import { uvError } from '../errno';
import { DLOPEN_FLAGS, ERRNO, FS_CONSTANTS, PRIORITIES, SIGNALS } from '../linux';
import { OPTION_TYPES } from '../process/options';
import type { System } from '../process/system';
import { bare, unsupported, type Callable } from '../process/values';

const STRIPPER = 'internal/deps/amaro/dist/index';

const VARIABLES = {
  asan: 0,
  host_arch: 'x64',
  target_arch: 'x64',
  napi_build_version: '10',
  node_use_amaro: true,
  node_use_openssl: true,
  node_use_quic: false,
  v8_enable_i18n_support: 1,
};

export function constantsBinding({ library }: System): object {
  const { crypto = {}, zlib, ...others } = library.facts.constants;
  const os = {
    UV_UDP_REUSEADDR: 4,
    dlopen: bare(DLOPEN_FLAGS),
    errno: bare(ERRNO),
    signals: bare(SIGNALS),
    priority: bare(PRIORITIES),
  };
  return {
    ...others,
    os: bare(os),
    fs: bare(FS_CONSTANTS),
    crypto: bare(crypto),
    zlib: Object.freeze(bare(zlib)),
  };
}

export function uvBinding({ library }: System): object {
  const errors = Object.entries(library.facts.errorMessages);
  const byNumber = new Map(errors.map((entry) => [uvError(entry[0]), entry]));
  const unknown = (number: number): string => `Unknown system error ${number}`;
  return {
    ...Object.fromEntries(errors.map(([code]) => [`UV_${code}`, uvError(code)])),
    getErrorMap: () => new Map(byNumber),
    errname: (number: number) => byNumber.get(number)?.[0] ?? unknown(number),
    getErrorMessage: (number: number) => byNumber.get(number)?.[1] ?? unknown(number),
  };
}

export function configBinding({ node }: System): object {
  return {
    isDebugBuild: false,
    hasOpenSSL: true,
    openSSLIsBoringSSL: false,
    fipsMode: false,
    hasIntl: true,
    hasTracing: true,
    hasNodeOptions: true,
    noBrowserGlobals: false,
    bits: 64,
    getDefaultLocale: () => new Intl.Collator().resolvedOptions().locale,
    // Node runs as one built without an inspector. But two modules would then lack what test runners
    // call in passing: `inspector.url()` and `v8.takeCoverage()`.
    get hasInspector() {
      if (!node.loaders) return false;
      const { map } = node.require('internal/bootstrap/realm').BuiltinModule;
      return ['inspector', 'v8'].some((id) => map.get(id)?.loading);
    },
  };
}

export function builtinsBinding({ library, node }: System): object {
  const builtinIds = [...library.ids.filter((id) => !id.startsWith('#')), STRIPPER];
  // Node's own would need a binding that does all the work of the library that is used here.
  const wasi = (_exports: object, _require: Callable, module: { exports: object }): void => {
    module.exports = library.load('wasi').createWasi(node.require('fs'));
  };
  // Node would fail only at the first connection, and leave a server that holds the process.
  const http2: Callable = (exports, require, module, ...rest) => {
    node.compile('http2')(exports, require, module, ...rest);
    const refuse = unsupported('HTTP/2');
    Object.assign((module as { exports: object }).exports, {
      connect: refuse,
      createServer: refuse,
    });
  };
  const replaced = new Map<string, unknown>(Object.entries({ wasi, http2 }));
  return {
    builtinIds,
    config: JSON.stringify({ target_defaults: {}, variables: VARIABLES }),
    hasCachedBuiltins: () => false,
    compileFunction: (id: string) => replaced.get(id) ?? node.compile(id),
    setInternalLoaders(binding: Callable, require: Callable) {
      node.loaders = { binding, require };
    },
    get natives() {
      return Object.fromEntries(
        builtinIds.map((id) => [id, id === STRIPPER ? '' : library.text(id)]),
      );
    },
  };
}

export function optionsBinding(system: System): object {
  const { options, aliases } = system.library.facts;
  const describe = ([name, [type, envVarSettings, defaultIsTrue]]: [
    string,
    (typeof options)[string],
  ]): [string, object] => [name, { type, envVarSettings, defaultIsTrue, helpText: '' }];
  return {
    getCLIOptionsValues: () => system.commandLine.values,
    getCLIOptionsInfo: () => ({
      options: new Map(Object.entries(options).map(describe)),
      aliases: new Map(Object.entries(aliases)),
    }),
    getEmbedderOptions: () => ({}),
    /** What differs from the defaults, as a child would be given it. */
    getOptionsAsFlags: () =>
      Object.entries(options).flatMap(([name, [type, , , standard]]) => {
        const value = system.commandLine.values[name];
        if (value === standard || name.startsWith('[') || type < OPTION_TYPES.kBoolean) return [];
        if (typeof value === 'boolean') return value ? name : `--no${name.slice(1)}`;
        return [value].flat().map((item) => `${name}=${String(item)}`);
      }),
  };
}
