/** macOS passes over these in a name. */
const INVISIBLE = /[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;
/** With what Windows takes for the same. */
const UNSAFE_NAME = /^\.?$|\/|(^|\\)(\.\.|\.git|git~1)[. ]*([\\:]|$)/i;

/** Git refuses these too: one would leave the working tree, or write into the repository. */
export const isUnsafeName = (name: string): boolean =>
  UNSAFE_NAME.test(name.replace(INVISIBLE, ''));
