// The page's half of loading Python: its files are large, so the user is shown how far it has got.
import files from 'virtual:python-assets';
import type { Bytes } from '../../../base/hash';

/** Told a sentence while something loads, and `null` once nothing does. */
export type ProgressListener = (progress: string | null) => void;

/** Gives a function that fetches an asset by name, or gives `null` if there is no such asset. */
export function assetLoader(
  onProgress: ProgressListener,
): (name: string) => Promise<ArrayBuffer> | null {
  let [loading, received] = [0, 0];

  async function load(name: string, file: string): Promise<ArrayBuffer> {
    const label = name.includes('ruff') ? 'ruff' : 'Python';
    const counter = new TransformStream<Bytes, BufferSource>({
      transform(chunk, stream) {
        const before = received >> 19;
        received += chunk.length;
        if (received >> 19 !== before)
          onProgress(`Loading ${label}: ${(received / 1e6).toFixed(1)} MB so far.`);
        stream.enqueue(chunk);
      },
    });
    if (loading++ === 0) onProgress(`Loading ${label}.`);
    try {
      const response = await fetch(new URL(/* @vite-ignore */ file, import.meta.url));
      if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
      const body = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream('gzip'));
      return await new Response(body).arrayBuffer();
    } finally {
      if (--loading === 0) {
        received = 0;
        onProgress(null);
      }
    }
  }

  return (name) => (Object.hasOwn(files, name) ? load(name, files[name] ?? '') : null);
}
