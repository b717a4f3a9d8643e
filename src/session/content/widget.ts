// What `render_widget` takes. The page checks it again before it draws, since a link can hold anything.
import { z } from 'zod';

const MAX_ROWS = 1000;
const MAX_COLUMNS = 30;
const MAX_FIELDS = 20;
/** As many as can be told apart by colour. */
const MAX_SERIES = 6;

/** Models write `null` for a gap, which the pipeline turns into `undefined`. */
const cellSchema = z.preprocess(
  (cell) => (typeof cell === 'boolean' ? String(cell) : (cell ?? '')),
  z.union([z.string(), z.number()]),
);

const fieldSchema = z.object({
  label: z.string().trim().min(1),
  type: z.enum(['text', 'number', 'checkbox']).optional(),
  options: z.array(z.string()).max(MAX_ROWS).optional(),
});

const shapeSchema = z.object({
  type: z.enum(['table', 'bar', 'line', 'form']),
  title: z.string().default(''),
  columns: z.array(z.string()).max(MAX_COLUMNS).default([]),
  rows: z.array(z.array(cellSchema)).max(MAX_ROWS).default([]),
  fields: z.array(fieldSchema).max(MAX_FIELDS).default([]),
});

export const widgetSchema = shapeSchema.superRefine((widget, context) => {
  const fault = faultIn(widget);
  if (fault) context.addIssue(fault);
});

export type Widget = z.output<typeof shapeSchema>;
export type Field = Widget['fields'][number];
export type Cell = Widget['rows'][number][number];

/** `NaN` for a gap, and for words. */
export function numberIn(cell: Cell): number {
  const number = typeof cell === 'string' && !cell.trim() ? NaN : Number(cell);
  return Number.isFinite(number) ? number : NaN;
}

function faultIn({ type, columns, rows, fields }: Widget): string | null {
  if (type === 'form') return fields.length > 0 ? null : 'A form needs fields.';
  if (columns.length === 0 || rows.length === 0) return 'A table or chart needs columns and rows.';
  const uneven = rows.findIndex((row) => row.length !== columns.length);
  if (uneven >= 0) return `rows[${uneven}] must have ${columns.length} cells, one for each column.`;
  if (type === 'table') return null;

  if (columns.length < 2 || columns.length > 1 + MAX_SERIES) {
    return `A chart needs a column for x, then 1 to ${MAX_SERIES} columns of numbers.`;
  }
  const word = rows
    .flatMap((row) => row.slice(1))
    .find((cell) => cell !== '' && Number.isNaN(numberIn(cell)));
  return word === undefined ? null : `A chart's values must be numbers, and "${word}" is not one.`;
}
