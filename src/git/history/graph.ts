// The lines that `git log --graph` draws beside commits.
import type { Oid } from '../version';

export interface Node {
  readonly oid: Oid;
  /** Only those that are drawn. */
  readonly parents: readonly Oid[];
}

/** Children before parents, with each line of history kept together. */
export function inGraphOrder<Item extends Node>(newestFirst: readonly Item[]): Item[] {
  const byOid = new Map(newestFirst.map((node) => [node.oid, node]));
  const children = new Map<Oid, number>();
  const count = (oid: Oid, step: number): number => {
    children.set(oid, (children.get(oid) ?? 0) + step);
    return children.get(oid) ?? 0;
  };
  for (const parent of newestFirst.flatMap(({ parents }) => parents)) count(parent, 1);

  const ordered: Item[] = [];
  const ready = newestFirst.filter(({ oid }) => !children.has(oid)).reverse();
  for (let node = ready.pop(); node; node = ready.pop()) {
    ordered.push(node);
    const freed = node.parents.filter((parent) => count(parent, -1) === 0);
    ready.push(...freed.flatMap((parent) => byOid.get(parent) ?? []));
  }
  return ordered;
}

export class Graph {
  /** For each lane, the commit that it leads to. */
  private lanes: Oid[] = [];

  /** The lanes with nothing happening in them. */
  get idle(): string {
    return '| '.repeat(this.lanes.length);
  }

  /** Puts the graph before each of a commit's lines. A commit with no lines gets no mark. */
  draw({ oid, parents }: Node, lines: readonly string[]): string[] {
    if (!this.lanes.includes(oid)) this.lanes.push(oid);
    const lane = this.lanes.indexOf(oid);
    const rows = lines.length > 0 ? [this.row(0, '').replace(at(lane * 2), '$1*')] : [];

    this.lanes.splice(lane, 1, ...parents);
    const width = Math.max(rows[0]?.length ?? 0, this.lanes.length * 2);
    if (parents.length > 1) rows.push(this.row(lane + 1, '\\'));
    if (parents.length === 0 && lane < this.lanes.length) {
      rows.push(`${'| '.repeat(lane)}${' /'.repeat(this.lanes.length - lane)}`);
    }
    rows.push(...this.join());
    return Array.from({ length: Math.max(rows.length, lines.length) }, (_, index) =>
      (rows[index] ?? this.idle).padEnd(width).concat(lines[index] ?? ''),
    );
  }

  /** Brings lanes that lead to the same commit together. */
  private join(): string[] {
    const from = this.lanes.findIndex((oid, lane) => this.lanes.indexOf(oid) < lane);
    if (from < 0) return [];
    const to = this.lanes.indexOf(this.lanes[from] ?? '');
    const rows = [this.row(from, '/')];
    this.lanes.splice(from, 1);
    for (let lane = from - 1; lane > to; lane--)
      rows.push(this.idle.replace(at(lane * 2 - 1), '$1/'));
    return [...rows, ...this.join()];
  }

  /** Lanes from `first` on lean, if there is a `slant`. */
  private row(first: number, slant: string): string {
    if (!slant) return this.idle;
    return '| '.repeat(first).trimEnd() + `${slant} `.repeat(this.lanes.length - first);
  }
}

/** Matches the character in a column, with all before it as the first group. */
function at(column: number): RegExp {
  return new RegExp(`^(.{${column}}).`);
}
