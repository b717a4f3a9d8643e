// Notices a reply that spells a tool call out in its text, where nothing runs it. Small models do
// that, and so do servers whose chat template does not parse their model's calls.
import { withoutCode } from '../../session/content/mentions';

/** How the common chat templates open a call. */
const MARKUP =
  /<(?:\w+:)?(?:tool_call|function_calls?|invoke name=|function=)|\[TOOL_(?:CALLS|REQUEST)\]|<[|｜](?:tool[_▁]calls?|python_tag)|\bto=functions\.\w/;

/** The bare forms: a JSON object that names the tool, before or after its arguments; `tool(…)`, and `<tool>…</tool>`. */
const NAMED = [
  /"(?:name|tool|function|tool_name)"\s*:\s*"(?:functions\.)?([\w-]+)"\s*,\s*"(?:arguments|parameters|input|args)"\s*:/g,
  /\}\s*,\s*"name"\s*:\s*"([\w-]+)"\s*\}/g,
  /^(?:functions\.)?([\w-]+)\(\s*(?:\{|\w+\s*=)/gm,
  /^<([\w-]+)>/gm,
];

/** An answer that only quotes a call goes on in words after it. */
const ENDS_AS_A_CALL = /[}\])>]\s*(?:```\s*)?$/;

export function isWrittenCall(text: string, tools: readonly { readonly name: string }[]): boolean {
  if (tools.length === 0) return false;
  if (MARKUP.test(withoutCode(text))) return true;
  if (!ENDS_AS_A_CALL.test(text.trimEnd().slice(-40))) return false;
  return NAMED.some((form) => {
    const last = [...text.matchAll(form)].findLast(([, named]) =>
      tools.some(({ name }) => name === named),
    );
    return last !== undefined && !goesOnAfter(text.slice(last.index));
  });
}

/** Whether anything follows the fence that closes the block in which a text starts. */
function goesOnAfter(text: string): boolean {
  return /^```\s*\n\s*\S/m.test(text);
}
