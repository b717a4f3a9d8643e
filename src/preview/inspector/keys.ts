/** The named keys, with the numbers by which older code knows them. */
const KEY_CODES = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Escape: 27,
  Space: 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Delete: 46,
};

const COMBINATION = /^((?:(?:control|ctrl|shift|alt|meta|cmd)\+)*)(.+)$/is;

export interface KeyEvent {
  readonly key: string;
  readonly code: string;
  readonly keyCode: number;
  readonly ctrlKey: boolean;
  readonly shiftKey: boolean;
  readonly altKey: boolean;
  readonly metaKey: boolean;
}

/** Reads `a`, `Enter` or `Control+Shift+z`. */
export function keyEventOf(written: string): KeyEvent {
  const [, held = '', name = ''] = COMBINATION.exec(written.replace(/ $/, 'Space')) ?? [];
  const modifiers = {
    ctrlKey: /control|ctrl/i.test(held),
    shiftKey: /shift/i.test(held),
    altKey: /alt/i.test(held),
    metaKey: /meta|cmd/i.test(held),
  };
  if (name.length === 1) {
    const capital = name.toUpperCase();
    const code = /\d/.test(name) ? `Digit${name}` : /[A-Z]/.test(capital) ? `Key${capital}` : '';
    return { key: name, code, keyCode: code ? capital.charCodeAt(0) : 0, ...modifiers };
  }
  const named = Object.entries(KEY_CODES).find(([key]) => key.toLowerCase() === name.toLowerCase());
  if (!named) {
    const known = Object.keys(KEY_CODES).join(', ');
    throw new Error(`There is no key ${written}. Give one character, or one of: ${known}.`);
  }
  const [code, keyCode] = named;
  return { key: code === 'Space' ? ' ' : code, code, keyCode, ...modifiers };
}
