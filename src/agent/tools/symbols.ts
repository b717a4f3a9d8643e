import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import type { FoundSymbols } from '../../search/symbols';
import { note } from './file-content';
import { placeOf, withheldNote } from './searching';
import { defineTool } from './tool';

const NARROW = 'Name its class too, as in Class.method, or use code_grep with a path.';
const PARSED = 'TypeScript, JavaScript, Python, Rust, Go, Java, C, C++ and CSS';

export const nameSchema = z.string().trim().min(1).max(200);

export const symbols = defineTool({
  name: 'symbols',
  description: 'Find where a function, class, type, method or constant is defined.',
  class: 'read',
  schema: z.object({ name: nameSchema }),
  prepare: ({ name }, { search, snapshot, guarded, turn }) => ({
    kind: 'read',
    async read() {
      const found = await search.symbols(snapshot, { name, guarded }, turn.signal);
      return [...present(name, found), ...withheldNote(found.withheld)];
    },
  }),
});

function present(name: string, { symbols, total, isExact }: FoundSymbols): Section[] {
  if (total === 0) {
    return [note(`No definition of ${name} was found in ${PARSED}. Try code_grep or code_search.`)];
  }
  const lines = symbols.map(
    (symbol) => `${placeOf(symbol)}: [${symbol.kind} ${symbol.fullName}] ${symbol.text.trim()}`,
  );
  return [
    ...(isExact ? [] : [note(`Nothing is named ${name}. Similar names:`)]),
    { lines, rest: () => NARROW },
    ...(total > symbols.length ? [note(`[Capped: there are ${total}. ${NARROW}]`)] : []),
  ];
}
