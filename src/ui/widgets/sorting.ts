import { numberIn, type Cell } from '../../session/content/widget';

export interface Sorting {
  readonly column: number;
  readonly order: 'ascending' | 'descending';
}

type Row = readonly Cell[];

const collator = new Intl.Collator(undefined, { numeric: true });

/** Reads `-3`, `$1,200` and `45%` as the amounts that they are. */
function amountIn(cell: Cell): number {
  return numberIn(typeof cell === 'string' ? cell.replace(/[$€£¥%]|,(?=\d{3}\b)/g, '') : cell);
}

export function isNumeric(rows: readonly Row[], column: number): boolean {
  return rows.every(({ [column]: cell = '' }) => cell === '' || !Number.isNaN(amountIn(cell)));
}

/** Gaps come last in either order, and equal rows keep theirs. */
export function sorted(rows: readonly Row[], { column, order }: Sorting): Row[] {
  const byAmount = isNumeric(rows, column);
  return rows.toSorted(({ [column]: a = '' }, { [column]: b = '' }) => {
    if (a === '' || b === '') return Number(a === '') - Number(b === '');
    const difference = byAmount ? amountIn(a) - amountIn(b) : collator.compare(`${a}`, `${b}`);
    return order === 'ascending' ? difference : -difference;
  });
}
