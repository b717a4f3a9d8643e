/** Whether two pieces of plain data are equal. As in JSON, a field that is `undefined` is none. */
export function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  return (
    Reflect.ownKeys(a).every((key) => isAlike(Reflect.get(a, key), Reflect.get(b, key))) &&
    Reflect.ownKeys(b).every((key) => Object.hasOwn(a, key) || Reflect.get(b, key) === undefined)
  );
}
