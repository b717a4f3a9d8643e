// A stack trace names lines of the code as it was served. The user and the agent know the source.
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';

const POSITION =
  /(?<=[\s(@])(?:https?:\/\/[^/\s]+)?(\/[^\s?():]+\.(?:m?[jt]sx?|vue|svelte))(?:\?[^\s:]*)?:(\d+):(\d+)/;
const INLINE_MAP = /^\/\/# sourceMappingURL=data:application\/json[^,]*base64,(\S+)/m;
const IN_A_PACKAGE = /^\s*at .*\/node_modules\//;

const OUR_URL = 'sandlark:preview';

/** Names a script that the app puts in a page, so that its frames can be left out of traces. */
export function asOurs(code: string): string {
  return `${code}\n//# sourceURL=${OUR_URL}\n`;
}

/** Gives the script that is served at a path, or `''`. */
export type ScriptReader = (path: string) => Promise<string>;

/** Puts a trace's positions in terms of the source, and drops the frames of packages below them. */
export async function traceToSource(text: string, read: ScriptReader): Promise<string> {
  const lines = text.split('\n').filter((line, index) => index === 0 || !line.includes(OUR_URL));
  const lastOwn = lines.findLastIndex((line) => POSITION.test(line) && !IN_A_PACKAGE.test(line));
  if (lastOwn < 0) return lines.join('\n');
  const maps = new Map<string, Promise<TraceMap | null>>();

  async function mapLine(frame: string): Promise<string> {
    const [position, path, line, column] = POSITION.exec(frame) ?? [];
    if (!position || !path || IN_A_PACKAGE.test(frame)) return frame;
    if (!maps.has(path)) maps.set(path, mapOf(path, read));
    const map = await maps.get(path);
    const served = { line: Math.max(1, Number(line)), column: Math.max(0, Number(column) - 1) };
    const found = map && originalPositionFor(map, served);
    const source = found?.line ? found : served;
    return frame.replace(position, () => `${path.slice(1)}:${source.line}:${source.column + 1}`);
  }

  const kept = lines.filter((line, index) => index <= lastOwn || !IN_A_PACKAGE.test(line));
  return (await Promise.all(kept.map(mapLine))).join('\n');
}

async function mapOf(path: string, read: ScriptReader): Promise<TraceMap | null> {
  try {
    const encoded = INLINE_MAP.exec(await read(path))?.[1];
    return encoded ? new TraceMap(atob(encoded)) : null;
  } catch {
    return null;
  }
}
