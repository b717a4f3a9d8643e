import { assetLoader, type ProgressListener } from '../python/assets';

/** The code that few programs need, which is fetched when a process first asks for it. */
const PARTS = new Map<string, () => Promise<{ default: string }>>([
  ['#npm', () => import('../npm/main?worker-script')],
  ['#crypto', () => import('../bindings/crypto/basic?worker-script')],
  ['#crypto-full', () => import('../bindings/crypto/full?worker-script')],
  ['#url', () => import('../bindings/text/url-standard?worker-script')],
  ['#wasi', () => import('../bindings/wasi?worker-script')],
  ['#deflate', () => import('../bindings/zlib/deflate?worker-script')],
  ['#brotli', () => import('../bindings/zlib/brotli?worker-script')],
  ['#zstd', () => import('../bindings/zlib/zstd?worker-script')],
  ['#sqlite', () => import('../bindings/sqlite/database?worker-script')],
  ['internal/deps/amaro/dist/index', () => import('virtual:node/stripper')],
]);

/** Gives `null` if there is no such part, or it cannot be fetched. */
export type PartLoader = (name: string) => Promise<string | ArrayBuffer | null>;

export function partLoader(onProgress: ProgressListener): PartLoader {
  const loadAsset = assetLoader(onProgress);
  return async (name) => {
    const part = PARTS.get(name)?.().then(({ default: code }) => code) ?? loadAsset(name);
    return (await part?.catch(() => null)) ?? null;
  };
}
