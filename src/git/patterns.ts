import { RE2JS } from 're2js';
import { messageOf } from '../base/errors';
import { fatal } from './errors';

export type Dialect = 'basic' | 'extended' | 'fixed';

/**
 * Matches any of the patterns. Git runs in the agent's own worker, which a regex that backtracks
 * could hold for ever, so this is RE2: it has no backreferences or lookaround.
 */
export function compile(
  patterns: readonly string[],
  dialect: Dialect,
  ignoreCase = false,
  wholeWords = false,
): RE2JS {
  const source = patterns.map((pattern) => `(?:${translate(pattern, dialect)})`).join('|');
  try {
    const flags = RE2JS.MULTILINE | (ignoreCase ? RE2JS.CASE_INSENSITIVE : 0);
    return RE2JS.compile(wholeWords ? `\\b(?:${source})\\b` : source, flags);
  } catch (error) {
    throw fatal(`'${patterns.join("', '")}': ${messageOf(error)}`);
  }
}

function translate(pattern: string, dialect: Dialect): string {
  if (dialect === 'fixed') return RE2JS.quote(pattern);
  return pattern.replace(/\[\^?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|[+?|(){}]/g, (token) => {
    if (token === '\\<' || token === '\\>') return '\\b';
    // In a basic regex these are special with a backslash, and plain without.
    if (dialect !== 'basic' || !/^\\?[+?|(){}]$/.test(token)) return token;
    return token.length === 1 ? `\\${token}` : token.slice(1);
  });
}
