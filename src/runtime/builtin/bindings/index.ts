// Node's library reaches all that is not JavaScript through `internalBinding(name)`. This is that
// other half, for a page. Each binding is made when the library first asks for it.
import type { SharedBindings } from '../process/internals';
import type { System } from '../process/system';
import { unsupportedError } from '../process/values';
import { ABSENT } from './absent';
import { blobBinding } from './blob';
import { processWrapBinding, signalBinding, spawnSyncBinding } from './child-process';
import { messagingBinding } from './cloning/messaging';
import { serdesBinding } from './cloning/serdes';
import { cryptoBinding } from './crypto';
import { errorsBinding } from './errors';
import { dirBinding, fsBinding } from './fs';
import { fsEventBinding } from './fs/watch';
import { contextifyBinding } from './loading/contextify';
import { moduleWrapBinding } from './loading/module-wrap';
import { cjsLexerBinding, modulesBinding } from './loading/modules';
import { osBinding } from './os';
import { performanceBinding } from './performance';
import { credentialsBinding, processMethodsBinding } from './process';
import {
  asyncContextBinding,
  asyncWrapBinding,
  taskQueueBinding,
  timersBinding,
} from './scheduling';
import { blockListBinding, dnsBinding } from './streams/addresses';
import { httpParserBinding } from './streams/http-parser';
import { pipeBinding, tcpBinding } from './streams/net';
import { jsStreamBinding, streamBinding } from './streams/stream';
import { ttyBinding } from './streams/tty';
import {
  builtinsBinding,
  configBinding,
  constantsBinding,
  optionsBinding,
  uvBinding,
} from './tables';
import { bufferBinding } from './text/buffer';
import { encodingBinding, icuBinding, stringDecoderBinding } from './text/encoding';
import { urlBinding } from './text/url';
import { tlsBinding } from './tls';
import { typesBinding } from './types';
import { utilBinding } from './util';
import { workerBinding } from './worker';
import { zlibBinding } from './zlib';

type Makers = { [Name in keyof SharedBindings]: (system: System) => SharedBindings[Name] };

const BINDINGS: Makers & Partial<Record<string, (system: System) => object>> = {
  ...ABSENT,
  async_context_frame: asyncContextBinding,
  async_wrap: asyncWrapBinding,
  blob: blobBinding,
  block_list: blockListBinding,
  buffer: bufferBinding,
  builtins: builtinsBinding,
  cares_wrap: dnsBinding,
  cjs_lexer: cjsLexerBinding,
  config: configBinding,
  constants: constantsBinding,
  contextify: contextifyBinding,
  credentials: credentialsBinding,
  crypto: cryptoBinding,
  encoding_binding: encodingBinding,
  errors: errorsBinding,
  fs: fsBinding,
  fs_dir: dirBinding,
  fs_event_wrap: fsEventBinding,
  http_parser: httpParserBinding,
  icu: icuBinding,
  js_stream: jsStreamBinding,
  messaging: messagingBinding,
  module_wrap: moduleWrapBinding,
  modules: modulesBinding,
  options: optionsBinding,
  os: osBinding,
  performance: performanceBinding,
  pipe_wrap: pipeBinding,
  process_methods: processMethodsBinding,
  process_wrap: processWrapBinding,
  serdes: serdesBinding,
  signal_wrap: signalBinding,
  spawn_sync: spawnSyncBinding,
  sqlite: (system: System): object => system.library.load('sqlite').createSqlite(system),
  stream_wrap: streamBinding,
  string_decoder: stringDecoderBinding,
  symbols: ({ node }: System): object => node.symbols,
  task_queue: taskQueueBinding,
  tcp_wrap: tcpBinding,
  timers: timersBinding,
  tls_wrap: tlsBinding,
  tty_wrap: ttyBinding,
  types: typesBinding,
  url: urlBinding,
  url_pattern: (): object => ({ URLPattern }),
  util: utilBinding,
  uv: uvBinding,
  worker: workerBinding,
  zlib: zlibBinding,
};

/** Each starts with the reference Node's constants, so ours name only those that they use themselves. */
export function createBinding(name: string, system: System): object {
  const create = BINDINGS[name];
  if (!create) throw unsupportedError(`Node's native module "${name}"`);
  const members = Object.getOwnPropertyDescriptors(create(system));
  return Object.defineProperties({ ...system.library.facts.bindings[name] }, members);
}
