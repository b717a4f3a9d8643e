// What a page cannot have. Each module still loads, since packages import what they may never use.
// What does nothing in a Node that is not being profiled does nothing; the rest throws when called.
import { NO_COVERAGE } from '../../notices';
import type { System } from '../process/system';
import { noop, unsupported, unsupportedError } from '../process/values';

/** The limit that V8 gives a 64-bit process. Packages size their caches by it. */
const HEAP_LIMIT = 2 ** 32;
/** A page is told no figures of its heap. Only those at 3 and 5, what is free and the limit, are set. */
const HEAP_FIGURES = Object.assign(new Float64Array(16), { 3: HEAP_LIMIT, 5: HEAP_LIMIT });

function each(names: string, value: unknown): Record<string, unknown> {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
}

function v8(): object {
  return {
    heapStatisticsBuffer: HEAP_FIGURES,
    heapCodeStatisticsBuffer: new Float64Array(4),
    ...each('updateHeapStatisticsBuffer updateHeapCodeStatisticsBuffer setFlagsFromString', noop),
    ...each('GCProfiler startCpuProfile getCppHeapStatistics', unsupported('Profiling')),
    setHeapSnapshotNearHeapLimit: noop,
    kHeapSpaces: [],
    cachedDataVersionTag: () => 0,
    isStringOneByteRepresentation: (text: string) => !/[\u0100-\uffff]/.test(text),
  };
}

/** What V8 adds to `console`. With no debugger attached, none of it shows. */
export const INSPECTOR_CONSOLE = {
  ...each('profile profileEnd timeStamp', noop),
  context: (): object => each('debug error info log warn', noop),
  createTask: (): object => ({ run: (task: () => unknown) => task() }),
};

function inspector({ kernel }: System): object {
  /** Test runners that ask for coverage still run their tests. They get none, and the verdict is told. */
  class Connection {
    constructor(private readonly answer: (message: string) => void) {}

    dispatch(message: string): void {
      const { id, method } = JSON.parse(message) as { id: number; method: string };
      if (!/^Profiler\.(enable|disable|\w+PreciseCoverage)$/.test(method)) {
        throw unsupportedError(`The inspector's ${method}`);
      }
      if (method === 'Profiler.startPreciseCoverage') kernel.print(2, `${NO_COVERAGE}\n`);
      this.answer(JSON.stringify({ id, result: { result: [] } }));
    }

    disconnect = noop;
  }
  return {
    ...each('Connection MainThreadConnection', Connection),
    ...each('open emitProtocolEvent', unsupported('The inspector')),
    ...each('url registerAsyncHook setupNetworkTracking putNetworkResource', noop),
    ...each('isEnabled waitForDebugger', () => false),
    console: {},
  };
}

function http2(): object {
  const states = `settingsBuffer optionsBuffer sessionState streamState sessionStats streamStats`;
  return {
    ...each(states, new Float64Array(64)),
    ...each('Http2Session packSettings', unsupported('HTTP/2')),
    ...each('setCallbackFunctions refreshDefaultSettings', noop),
  };
}

function report({ node }: System): object {
  // Packages read it to choose between builds for glibc and for musl.
  const header = { nodejsVersion: node.process.version, glibcVersionRuntime: '2.36' };
  const settings = `Directory Filename Compact ExcludeNetwork ExcludeEnv Signal ReportOnFatalError
    ReportOnSignal ReportOnUncaughtException`;
  return {
    ...each(settings.replace(/\w+/g, 'get$& set$& should$&'), noop),
    getReport: () => JSON.stringify({ header, sharedObjects: [] }),
    writeReport: unsupported('A diagnostic report'),
  };
}

function traceEvents(): object {
  return {
    ...each('setTraceCategoryStateUpdateHandler trace getEnabledCategories', noop),
    CategorySet: unsupported('Tracing'),
    getCategoryEnabledBuffer: () => new Uint8Array(1),
    isTraceCategoryEnabled: () => false,
  };
}

function mksnapshot(): object {
  return {
    ...each('setSerializeCallback setDeserializeCallback setDeserializeMainFunction', noop),
    isBuildingSnapshotBuffer: [0],
  };
}

export const ABSENT: Readonly<Record<string, (system: System) => object>> = {
  v8,
  inspector,
  http2,
  report,
  mksnapshot,
  trace_events: traceEvents,
  // No native code publishes to a channel.
  diagnostics_channel: () => each('getOrCreateChannelIndex linkNativeChannel', noop),
  heap_utils: () =>
    each('createHeapSnapshotStream triggerHeapSnapshot', unsupported('A heap snapshot')),
  internal_only_v8: () => ({ queryObjects: unsupported('v8.queryObjects') }),
  permission: () => ({ has: () => true }),
  profiler: () =>
    each(
      'takeCoverage stopCoverage endCoverage setCoverageDirectory setSourceMapCacheGetter',
      noop,
    ),
  sea: () => each('isSea isExperimentalSeaWarningNeeded', () => false),
  stream_pipe: () => ({ StreamPipe: unsupported('HTTP/2') }),
  udp_wrap: () => each('UDP SendWrap', unsupported('UDP')),
  locks: () => each('request query', unsupported('navigator.locks')),
  wasm_web_api: () => ({ setImplementation: noop }),
};
