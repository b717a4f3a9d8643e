/** The code that few programs need, which is fetched when a process first asks for it. */
const PARTS = new Map<string, () => Promise<{ default: string }>>([
  ['#npm', () => import('../npm/main?worker-script')],
  ['#crypto', () => import('../bindings/crypto/basic?worker-script')],
  ['#crypto-full', () => import('../bindings/crypto/full?worker-script')],
  ['#url', () => import('../bindings/url-standard?worker-script')],
  ['#wasi', () => import('../bindings/wasi?worker-script')],
  ['#deflate', () => import('../bindings/zlib/deflate?worker-script')],
  ['#brotli', () => import('../bindings/zlib/brotli?worker-script')],
  ['#zstd', () => import('../bindings/zlib/zstd?worker-script')],
  ['#sqlite', () => import('../bindings/sqlite/database?worker-script')],
  ['internal/deps/amaro/dist/index', () => import('virtual:node/stripper')],
]);

/** Gives `null` if there is no such part, or it cannot be fetched. */
export async function fetchPart(name: string): Promise<string | null> {
  const part = await PARTS.get(name)?.().catch(() => null);
  return part?.default ?? null;
}
