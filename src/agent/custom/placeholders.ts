/** `{{name}}`, where an argument goes. */
const PLACEHOLDER = /\{\{ *([A-Za-z_]\w*) *\}\}/g;

export type Arguments = ReadonlyMap<string, unknown>;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** In one pass, so that a value which looks like a placeholder stays as it is. */
export function fill(text: string, valueFor: (name: string, offset: number) => string): string {
  return text.replace(PLACEHOLDER, (_, name: string, offset: number) => valueFor(name, offset));
}

/** A string as it is, anything else as JSON, and nothing for what was left out. */
export function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return (typeof value === 'string' ? value : JSON.stringify(value)).toWellFormed();
}
