// Where a ref has been. The stash is such a log, and `HEAD@{1}` and `git checkout -` read one.
import { zoneOf } from '../dates';
import { NO_OID, type Oid } from '../version';
import type { GitFolder } from './folder';
import type { Person } from './objects';

export interface Move {
  readonly oid: Oid;
  readonly from?: Oid;
  /** Who moved it, and when, as written. */
  readonly stamp: string;
  readonly reason: string;
}

export function stampOf(person: Person): string {
  return `${person.name} <${person.email}> ${person.timestamp} ${zoneOf(person)}`;
}

/** The newest first. */
export async function readReflog(folder: GitFolder, ref: string): Promise<Move[]> {
  const text = (await folder.text(`logs/${ref}`)) ?? '';
  return [...text.matchAll(/^(\w{40}) (\w{40}) ([^\t\n]*)\t?(.*)$/gm)]
    .map(([, from, oid = '', stamp = '', reason = '']) => ({ oid, from, stamp, reason }))
    .reverse();
}

export function writeReflog(folder: GitFolder, ref: string, moves: readonly Move[]): void {
  const lines = moves.map(({ oid, from: first, stamp, reason }, index) => {
    const from = moves[index + 1]?.oid ?? first ?? NO_OID;
    return `${from} ${oid} ${stamp}\t${reason.replaceAll('\n', ' ')}\n`;
  });
  folder.write(`logs/${ref}`, lines.reverse().join(''));
}
