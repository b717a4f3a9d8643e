// A script of its own, since a process whose sources were all seen before parses nothing.
import { initSync, parse } from 'cjs-module-lexer';

export { transformModule } from './module-transform';
export { rewriteScript } from './rewrite-script';

/** The names that a CommonJS module seems to export, by the rules that Node uses. */
export function findExports(source: string): { exports: string[]; reexports: string[] } {
  initSync();
  return parse(source);
}
