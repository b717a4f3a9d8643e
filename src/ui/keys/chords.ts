// A chord is written as `Mod+Shift+F`. `Mod` is ⌘ on Apple's systems, and Ctrl on the others.

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** In the order that Apple's menus show them. */
const APPLE_SIGNS = { Ctrl: '⌃', Alt: '⌥', Shift: '⇧', Mod: '⌘' };

type Modifiers = Pick<KeyboardEvent, 'metaKey' | 'ctrlKey'>;
type Press = Modifiers & Pick<KeyboardEvent, 'key' | 'code' | 'shiftKey' | 'altKey'>;

export function isModified({ metaKey, ctrlKey }: Modifiers): boolean {
  return IS_APPLE ? metaKey : ctrlKey;
}

export function isChord(press: Press, chord: string, isApple = IS_APPLE): boolean {
  const parts = chord.replace('Mod', isApple ? 'Meta' : 'Ctrl').split('+');
  const key = keyOf(press);
  // Some layouts need Shift to type a sign such as `/`.
  const shiftAgrees = !/^[A-Z]$/.test(key) || press.shiftKey === parts.includes('Shift');
  return (
    key === parts.at(-1) &&
    shiftAgrees &&
    !press.altKey &&
    press.ctrlKey === parts.includes('Ctrl') &&
    press.metaKey === parts.includes('Meta')
  );
}

/** What the key types or, where that is not Latin or is an accent, what it types on a US keyboard. */
function keyOf({ key, code }: Press): string {
  if (/^[ -~]$/.test(key)) return key.toUpperCase();
  return code === 'Backquote' ? '`' : code.replace(/^Key/, '');
}

/** The caps of its keys, as they are shown. */
export function capsOf(chord: string, isApple = IS_APPLE): string[] {
  if (!isApple) return chord.replace('Mod', 'Ctrl').split('+');
  const parts = chord.split('+');
  const signs = Object.entries(APPLE_SIGNS).filter(([name]) => parts.includes(name));
  return [...signs.map(([, sign]) => sign), ...parts.slice(-1)];
}

/** A tooltip: "Settings (Ctrl+,)". */
export function withChord(label: string, chord: string): string {
  return `${label} (${capsOf(chord).join(IS_APPLE ? '' : '+')})`;
}

/** The chords that work all over the page. */
export const CHORDS = {
  commands: 'Mod+K',
  file: 'Mod+P',
  symbol: 'Mod+Shift+O',
  conversations: 'Mod+Shift+H',
  message: 'Mod+J',
  stop: 'Mod+.',
  files: 'Mod+Shift+E',
  search: 'Mod+Shift+F',
  problems: 'Mod+Shift+M',
  changes: 'Mod+Shift+D',
  terminal: 'Ctrl+`',
  side: 'Mod+B',
  settings: 'Mod+,',
  shortcuts: 'Mod+/',
} as const;
