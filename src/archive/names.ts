/** What Windows writes a zip's names in, by the language that it is set to. The first match wins. */
const CODE_PAGES: readonly (readonly [language: RegExp, encoding: string])[] = [
  [/^ja\b/, 'shift_jis'],
  [/^ko\b/, 'euc-kr'],
  [/^zh-(tw|hk|mo|hant)\b/i, 'big5'],
  [/^zh\b/, 'gbk'],
  [/^(ru|uk|be|bg)\b/, 'ibm866'],
  [/^th\b/, 'windows-874'],
];

/** The upper half of the format's own code page, which `TextDecoder` lacks. */
const CODE_PAGE_437 =
  'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0';

const UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/**
 * Reads a name as UTF-8, which many tools write without saying so; or else in the legacy code page
 * of one of the user's languages; or else in code page 437.
 */
export function decodeName(raw: Uint8Array): string {
  return (
    decode(raw, UTF8) ??
    decode(raw, legacyDecoder()) ??
    Array.from(raw, (byte) => CODE_PAGE_437[byte - 128] ?? String.fromCharCode(byte)).join('')
  );
}

function legacyDecoder(): TextDecoder | null {
  const languages = 'navigator' in globalThis ? navigator.languages : [];
  const encoding = languages
    .map((language) => CODE_PAGES.find(([pattern]) => pattern.test(language))?.[1])
    .find((each) => each !== undefined);
  return encoding ? new TextDecoder(encoding, { fatal: true }) : null;
}

function decode(raw: Uint8Array, decoder: TextDecoder | null): string | null {
  try {
    return decoder?.decode(raw) ?? null;
  } catch {
    return null;
  }
}
