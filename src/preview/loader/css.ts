const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
/** Comments and other strings are matched too, so that nothing within them is taken for a URL. */
const TOKEN = new RegExp(
  String.raw`/\*[^]*?\*/|(@import\s*)?(?:url\(\s*(${QUOTED}|[^)\s"']*)\s*\)|(${QUOTED}))`,
  'gi',
);

/** Puts other URLs in the place of those in some CSS. `replace` gives `null` to leave one be. */
export async function replaceUrls(
  css: string,
  replace: (url: string, isImport: boolean) => Promise<string | null>,
): Promise<string> {
  const replacing = [...css.matchAll(TOKEN)].map(async ([token, atImport = '', inUrl, string]) => {
    const written = (inUrl ?? (atImport && string))?.replace(/^["']|["']$/g, '');
    const url = written && !written.startsWith('#') && (await replace(written, atImport !== ''));
    return url ? `${atImport && '@import '}url("${url}")` : token;
  });
  const replacements = (await Promise.all(replacing)).reverse();
  return css.replace(TOKEN, (token) => replacements.pop() ?? token);
}
