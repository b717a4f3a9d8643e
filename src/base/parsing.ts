// Text that is often in some form, and is no fault when it is not.

/** `undefined` if the text is not JSON. */
export function jsonIn(text: string, reviver?: Parameters<typeof JSON.parse>[1]): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

/** As it is, if its escapes are broken. */
export function urlDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
