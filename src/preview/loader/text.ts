const CHARSET = /(?:^[^<]*|<meta[^>]*)charset\s*=\s*["']?([\w-]+)/i;
/** How far into a page browsers look for its `<meta charset>`. */
const SNIFFED_BYTES = 1024;

/** Decodes as a browser does: by the byte order mark, the declared charset, or a guess. */
export async function textOf(response: Response): Promise<string> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);

  const type = response.headers.get('content-type') ?? '';
  const start = new TextDecoder().decode(bytes.subarray(0, SNIFFED_BYTES));
  const declared = CHARSET.exec(type.includes('html') ? `${type}<${start}` : type)?.[1];
  try {
    return new TextDecoder(declared, { fatal: !declared }).decode(bytes);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}
