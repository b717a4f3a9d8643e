import { statusOf } from '../errno';
import { sitesBelow } from '../loader/call-sites';
import type { System } from '../process/system';
import { isObject } from '../process/values';
import { parseEnv } from './process';
import { proxies, types } from './types';

const FILTERS = { ONLY_ENUMERABLE: 2, SKIP_SYMBOLS: 16 };
export const TRANSFER_MODES = { kDisallowCloneAndTransfer: 0, kTransferable: 1, kCloneable: 2 };
/** By their places in the library's list. */
const HANDLE_TYPES = { tcp: 0, tty: 1, file: 3, pipe: 4, unknown: 5 };

/** Listing the keys of a typed array makes a string of each index. Few have any other key. */
const MAX_LISTED_LENGTH = 2 ** 12;

export function utilBinding({ kernel, node }: System): object {
  return {
    privateSymbols: node.privateSymbols,
    shouldAbortOnUncaughtToggle: [0],
    parseEnv,
    getOwnNonIndexProperties,
    previewEntries,
    // Only the engine knows a promise's state.
    getPromiseDetails: () => [0],
    getProxyDetails: (value: object, withHandler = true) =>
      withHandler ? proxies.get(value) : proxies.get(value)?.[0],
    getConstructorName,
    constructSharedArrayBuffer: (size: number) => new SharedArrayBuffer(size),
    sleep: (ms: number) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),

    guessHandleType(fd: number): number {
      let type = HANDLE_TYPES.unknown;
      statusOf(() => {
        if (node.binding('tty_wrap').isTTY(fd)) type = HANDLE_TYPES.tty;
        else if (kernel.call('stat', fd, true).kind === 'pipe') type = HANDLE_TYPES.pipe;
        else type = HANDLE_TYPES.file;
      });
      return type;
    },

    getCallerLocation() {
      const site = sitesBelow(2)[1];
      return site && [site.getLineNumber(), site.getColumnNumber(), site.getFileName()];
    },
    getCallSites: (count: number) =>
      sitesBelow(count + 1)
        .slice(1)
        .map((site) => ({
          functionName: site.getFunctionName() ?? '',
          scriptId: '0',
          scriptName: site.getFileName() ?? '',
          lineNumber: site.getLineNumber(),
          columnNumber: site.getColumnNumber(),
          column: site.getColumnNumber(),
        })),
    isInsideNodeModules: (count = 100) =>
      sitesBelow(count)
        .map((site) => site.getFileName() ?? '')
        .find((name) => name !== '' && !name.startsWith('node:'))
        ?.includes('/node_modules/') ?? false,

    defineLazyProperties(target: object, id: string, keys: string[], enumerable = true) {
      for (const key of keys) {
        const set = (value: unknown): void =>
          void Reflect.defineProperty(target, key, {
            value,
            writable: true,
            configurable: true,
            enumerable,
          });
        const get = (): unknown => {
          const value: unknown = Reflect.get(Object(node.require(id)) as object, key);
          set(value);
          return value;
        };
        Object.defineProperty(target, key, { get, set, configurable: true, enumerable });
      }
    },
  };
}

function getOwnNonIndexProperties(value: object, filter: number): PropertyKey[] {
  const isLong =
    ArrayBuffer.isView(value) && Number(Reflect.get(value, 'length')) > MAX_LISTED_LENGTH;
  const keys = isLong ? Object.getOwnPropertySymbols(value) : Reflect.ownKeys(value);
  // Indices come first.
  const isIndex = (key: PropertyKey): boolean =>
    typeof key === 'string' && String(Number(key) >>> 0) === key && key !== '4294967295';
  return keys
    .slice(keys.findLastIndex(isIndex) + 1)
    .filter((key) => !(filter & FILTERS.SKIP_SYMBOLS && typeof key === 'symbol'))
    .filter(
      (key) =>
        !(filter & FILTERS.ONLY_ENUMERABLE) ||
        Object.prototype.propertyIsEnumerable.call(value, key),
    );
}

/** The language gives no look into an iterator or a weak collection. */
function previewEntries(value: unknown, withKind?: boolean): unknown[] {
  const isMap = types.isMap(value);
  const entries: unknown[] = [];
  if (value instanceof Map) value.forEach((item, key) => entries.push(key, item));
  if (value instanceof Set) value.forEach((item) => entries.push(item));
  return withKind ? [entries, isMap] : entries;
}

function getConstructorName(value: object): string {
  if (Array.isArray(value)) return 'Array';
  const constructor: unknown = Reflect.getPrototypeOf(value)?.constructor;
  return isObject(constructor) && 'name' in constructor ? String(constructor.name) : 'Object';
}
