// A part of its own, for the few URLs that a browser parses in its own way.
import { URL } from 'whatwg-url';

export function parse(input: string, base?: string): URL | null {
  return URL.canParse(input, base) ? new URL(input, base) : null;
}
