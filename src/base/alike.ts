/** Whether two pieces of plain data are equal. It is quick where they share their parts. */
export function isAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => key in b && isAlike(Reflect.get(a, key), Reflect.get(b, key)))
  );
}
