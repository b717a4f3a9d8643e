import type { Bytes } from '../../../base/hash';
import { RUNTIME_URL, type Boot } from '../abi';
import type { Private, Shared } from '../bindings/symbols';

/** The runtime's own scripts. All but the first two are fetched by `page/parts.ts`. */
export interface Parts {
  runtime: { run(library: Library, port: MessagePort, boot: Boot): void };
  parser: typeof import('../loader/parser');
  npm: typeof import('../npm/main');
  pip: typeof import('../python/pip/main');
  ruff: typeof import('../python/ruff');
  crypto: typeof import('../bindings/crypto/basic');
  'crypto-full': typeof import('../bindings/crypto/full');
  url: typeof import('../bindings/text/url-standard');
  wasi: typeof import('../bindings/wasi');
  deflate: typeof import('../bindings/zlib/deflate');
  brotli: typeof import('../bindings/zlib/brotli');
  zstd: typeof import('../bindings/zlib/zstd');
  sqlite: typeof import('../bindings/sqlite/database');
}

/** The tables of the reference Node's native half, as `build/describe-node.cjs` prints them. */
export interface Facts {
  readonly versions: Readonly<Record<string, string>> & { readonly node: string };
  readonly release: object;
  readonly constants: Readonly<Record<string, object>> & {
    readonly zlib: Readonly<Record<string, number>>;
  };
  readonly errorMessages: Readonly<Record<string, string>>;
  /** The constants of some bindings, by the binding's name. */
  readonly bindings: Readonly<Record<string, object>>;
  readonly symbols: readonly Shared[];
  readonly privateSymbols: readonly Private[];
  readonly options: Readonly<
    Record<string, readonly [type: number, inEnv: number, isOn: boolean, value: unknown]>
  >;
  readonly aliases: Readonly<Record<string, readonly string[]>>;
  /** Separated by spaces. */
  readonly engineFlags: string;
}

// This file runs outside the scope of `platform.ts`, so it keeps references of its own.
const { Uint8Array, eval: evaluate } = globalThis;
const decoder = new TextDecoder();

/** Node's modules, and under ids that start with `#` what is the runtime's own. Each is compiled when first needed. */
export class Library {
  readonly facts: Facts;
  readonly ids: readonly string[];
  /** Asks the kernel for what is not in shared memory. */
  fetchPart: ((name: string) => Bytes) | undefined;
  private readonly loaded = new Map<string, unknown>();
  private readonly scope: string;

  constructor(
    private readonly boot: Boot,
    private readonly platform: object,
  ) {
    this.ids = Object.keys(boot.index);
    this.scope = Object.keys(platform).join();
    this.facts = JSON.parse(this.text('#facts')) as Facts;
  }

  text(id: string): string {
    const [start, end] = this.boot.index[id] ?? [];
    if (start === undefined) return decoder.decode(this.fetchPart?.(id));
    return decoder.decode(new Uint8Array(this.boot.library).slice(start, end));
  }

  /** The exports of one of the runtime's scripts. */
  load<Name extends keyof Parts>(name: Name): Parts[Name] {
    if (!this.loaded.has(name)) {
      const code = `(function ({${this.scope}}) { return ${this.text(`#${name}`)} })`;
      const run = evaluate(`${code}\n//# sourceURL=${RUNTIME_URL}`) as (scope: object) => unknown;
      this.loaded.set(name, run(this.platform));
    }
    return this.loaded.get(name) as Parts[Name];
  }
}
