import { ArrowDown, ArrowUp, ChevronsUpDown } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Widget } from '../../session/content/widget';
import { isNumeric, sorted, type Sorting } from './sorting';

const ARROWS = { ascending: ArrowUp, descending: ArrowDown, none: ChevronsUpDown };

export function DataTable({ widget: { columns, rows } }: { readonly widget: Widget }): ReactNode {
  const [sorting, setSorting] = useState<Sorting | null>(null);
  const alignments = columns.map((_, column) => (isNumeric(rows, column) ? 'amount' : undefined));

  return (
    <div className="widget-table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((name, column) => {
              const order = sorting?.column === column ? sorting.order : 'none';
              const Arrow = ARROWS[order];
              const next = order === 'ascending' ? 'descending' : 'ascending';
              return (
                <th key={column} scope="col" aria-sort={order} className={alignments[column]}>
                  <button onClick={() => setSorting({ column, order: next })}>
                    {name} <Arrow />
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {(sorting ? sorted(rows, sorting) : rows).map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column} className={alignments[column]}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
