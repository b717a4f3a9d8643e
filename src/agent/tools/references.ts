import { z } from 'zod';
import type { Section } from '../pipeline/bounds';
import { lookup } from '../../fs/tree';
import { isScript } from '../../search/file-kinds';
import { partsOf } from '../../search/names';
import { mounted } from '../../search/search';
import type { Namesakes } from '../../search/types/references';
import type { Occurrence } from '../../search/usages';
import { note } from './file-content';
import { placeOf, searchScope, textOf, withheldNote } from './searching';
import { nameSchema } from './symbols';
import { defineTool, type PendingCall } from './tool';

const MAX_LISTED = 200;
const FOR_THE_REST = 'Use code_grep with a path for the rest.';
const BY_NAME = 'Identifiers of that name, which may include namesakes:';

export const references = defineTool({
  name: 'references',
  description: "List a symbol's call sites and importers. path picks among namesakes.",
  class: 'read',
  schema: z.object({ name: nameSchema, path: z.string().optional() }),
  prepare({ name: written, path = '.' }, call) {
    const { search, snapshot, mounts } = call;
    const { signal } = call.turn;
    const { path: scope, guarded } = searchScope(path, call);
    const [name = written, holder] = partsOf(written).reverse();
    const isFile = lookup(snapshot.tree, scope)?.kind === 'file';

    /** `null` where TypeScript has no say: it is loaded only if a script holds the name. */
    async function exactly(): Promise<Namesakes | null> {
      const query = { pattern: name, literal: true, ignoreCase: false, limit: 0, namedUpTo: 0 };
      const { counts } = await search.grep(snapshot, { ...query, path: scope, guarded }, signal);
      if (!counts.some(([found]) => isScript(found))) return null;
      const project = mounted(snapshot, mounts);
      return search.types.referencesByName(project, { name, holder, scope, guarded }, signal);
    }

    return {
      kind: 'read',
      async read() {
        const exact = await exactly();
        const skipScripts = exact !== null || (isFile && !isScript(scope));
        const { occurrences, withheld } = await search.identifiers(
          snapshot,
          { name, skipScripts, guarded },
          signal,
        );
        const sections = exact ? await presentExact(exact, call) : [];
        if (occurrences.length > 0) {
          sections.push(note(BY_NAME), ...(await listed(occurrences, call)));
        }
        if (sections.length === 0) sections.push(note(`No code refers to ${written}.`));
        return [...sections, ...withheldNote(withheld)];
      },
    };
  },
});

async function presentExact({ symbols, more }: Namesakes, call: PendingCall): Promise<Section[]> {
  const sections: Section[] = [];
  for (const { declared, occurrences } of symbols) {
    const uses = occurrences.filter(
      ({ role, path }) => role !== 'definition' || path !== declared.path,
    );
    const count = `${uses.length} ${uses.length === 1 ? 'reference' : 'references'}`;
    const heading = `${declared.title}, defined at ${placeOf(declared)}: ${count} (exact, from TypeScript)`;
    sections.push(note(heading), ...(await listed(uses, call)));
  }
  if (more > 0) sections.push(note(`[Capped: ${more} more symbols have this name. Set path.]`));
  return sections;
}

async function listed(
  occurrences: readonly Occurrence[],
  { search, snapshot, turn }: PendingCall,
): Promise<Section[]> {
  if (occurrences.length === 0) return [];
  const usages = await search.quote(snapshot, occurrences.slice(0, MAX_LISTED), turn.signal);
  const lines = usages.map(
    (usage) => `${placeOf(usage)}: ${usage.role}: ${textOf(usage).trimStart()}`,
  );
  const capped = note(`[Capped at ${MAX_LISTED}. ${FOR_THE_REST}]`);
  return [
    { lines, rest: () => FOR_THE_REST },
    ...(occurrences.length > MAX_LISTED ? [capped] : []),
  ];
}
