import { hashOf } from '../../base/hash';

/** The strictest provider takes 64 letters, digits, underscores and hyphens. */
const MAX_LENGTH = 64;
/** Where a name must be cut, this leaves room for the tool's part of it. */
const MAX_SERVER_LENGTH = 20;
const HASH_LENGTH = 8;

interface Named {
  readonly server: string;
  readonly tool: string;
}

/** What the names of a server's tools start with. */
export function prefixOf(server: string): string {
  return `mcp__${plain(server)}__`;
}

/** Whether a rule's pattern can name a tool of the server, whose tools may not have been listed yet. */
export function mayName(server: string, pattern: string): boolean {
  const [start = ''] = pattern.split('*');
  return [prefixOf(server), prefixOf(server.slice(0, MAX_SERVER_LENGTH))].some(
    (prefix) => start.startsWith(prefix) || (start !== pattern && prefix.startsWith(start)),
  );
}

/**
 * Gives each tool its name for the model. Where two would share one, neither keeps it unless it is
 * spelled just so: a rule or a grant must not pass to another tool because a list changed its order.
 */
export function withNames<Item extends Named>(items: readonly Item[]): [Item, name: string][] {
  const wanted = ({ server, tool }: Named): string => prefixOf(server) + plain(tool);
  const written = ({ server, tool }: Named): string => `mcp__${server}__${tool}`;
  const [wishes, spellings] = [countsOf(items.map(wanted)), countsOf(items.map(written))];
  return items.map((item) => {
    const name = wanted(item);
    const rivals = name === written(item) ? spellings : wishes;
    return [item, name.length <= MAX_LENGTH && rivals.get(name) === 1 ? name : hashed(item)];
  });
}

function hashed({ server, tool }: Named): string {
  const hash = hashOf(new TextEncoder().encode(JSON.stringify([server, tool])));
  const start = prefixOf(server.slice(0, MAX_SERVER_LENGTH)) + plain(tool);
  return `${start.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${hash.slice(0, HASH_LENGTH)}`;
}

function plain(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

function countsOf(names: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
