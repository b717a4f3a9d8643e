const MAX_DEPTH = 3;
const MAX_ITEMS = 20;
const MAX_ROWS = 50;

/** The arguments of a `console` call as one text. */
export function formatLog([first, ...rest]: readonly unknown[]): string {
  if (typeof first !== 'string') return [first, ...rest].map((value) => show(value)).join(' ');
  const filled = first.replace(/%[sdifoOc]/g, (mark) => {
    if (rest.length === 0) return mark;
    const value = rest.shift();
    return mark === '%c' ? '' : show(value);
  });
  return [filled, ...rest.map((value) => show(value))].join(' ');
}

/** The arguments of `console.table`: a line for the columns' names, then one a row. */
export function formatTable([data, chosen]: readonly unknown[]): string {
  if (typeof data !== 'object' || data === null) return formatLog([data]);
  const all =
    data instanceof Map
      ? [...data]
      : Object.entries<unknown>(data instanceof Set ? [...data] : { ...data });
  const rows = all.slice(0, MAX_ROWS).map(([index, row]: [unknown, unknown]) => {
    const cells = typeof row === 'object' && row !== null ? { ...row } : { Value: row };
    return { index, cells: new Map(Object.entries<unknown>(cells)) };
  });
  const columns = Array.isArray(chosen)
    ? chosen.map(String)
    : [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))].slice(0, MAX_ITEMS);
  const lines = rows.map(({ index, cells }) => [
    show(index),
    ...columns.map((name) => (cells.has(name) ? show(cells.get(name), 1) : '')),
  ]);
  const more = all.length > MAX_ROWS ? [[`… ${all.length - MAX_ROWS} more rows`]] : [];
  return [['(index)', ...columns], ...lines, ...more].map((line) => line.join(' | ')).join('\n');
}

function show(value: unknown, depth = 0): string {
  if (typeof value === 'string') return depth === 0 ? value : JSON.stringify(value);
  if (typeof value === 'function') return `function ${value.name}`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Error) {
    const stack = depth === 0 ? (value.stack ?? '') : '';
    // Only V8 starts a stack with the message.
    return stack.includes(value.message) && stack ? stack : `${String(value)}\n${stack}`.trim();
  }
  if (value instanceof Date || value instanceof RegExp || value instanceof URL)
    return String(value);
  if ('tagName' in value) return `<${String(value.tagName).toLowerCase()}>`;
  if (depth === MAX_DEPTH) return '…';

  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  const entries = Object.entries<unknown>(isList ? [...value] : { ...value });
  const items = entries
    .slice(0, MAX_ITEMS)
    .map(([key, item]) => (isList ? '' : `${key}: `) + show(item, depth + 1));
  if (entries.length > MAX_ITEMS) items.push('…');
  return isList ? `[${items.join(', ')}]` : `{${items.join(', ')}}`;
}
