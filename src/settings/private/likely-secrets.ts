// Text that looks like a credential, wherever it stands.

export interface LikelySecret {
  readonly kind: string;
  readonly value: string;
  /** Where it starts in the text. */
  readonly index: number;
}

/** What the name of a variable or a field says when its value is a secret. */
export const SECRET_NAME = /secret|token|passw|pwd|pass$|key$|credential|auth(?!or)|private|salt/i;

/** The most telling come first. Where there is a group, it is the secret. */
const SHAPES: readonly (readonly [kind: string, shape: RegExp])[] = [
  ['Private key', /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w+/=\s]|\\[nr]){40,8000})/g],
  ['API key', /\b(?:sk|xai|gsk)[-_](?=[\w-]{0,60}\d)[\w-]{20,}/g],
  ['Stripe key', /\b(?:[rs]k_(?:live|test)|whsec)_\w{16,}/g],
  ['GitHub token', /\b(?:gh[opsur]_\w{30,}|github_pat_\w{30,})/g],
  ['GitLab token', /\bglpat-[\w-]{20,}/g],
  ['npm token', /\bnpm_[A-Za-z\d]{36}\b/g],
  ['Hugging Face token', /\bhf_[A-Za-z\d]{30,}/g],
  ['AWS access key', /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ['Google API key', /\bAIza[\w-]{35}/g],
  ['Slack token', /\bxox[abeprs]-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/g],
  ['Signed token', /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/g],
  ['Password in an address', /:\/\/[\w.%-]{0,100}:(?!pass(?:word)?@)([^\s/@$<{["'`]{6,200})@/g],
  ['Bearer token', /\bBearer (?=[\w.~+/-]{0,60}\d)([\w.~+/-]{20,})/g],
  [
    'Password or key',
    // Letters with digits, and no call or property after them, which would make it code.
    /(?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key)["']? {0,3}[:=] {0,3}["'`]?(?=[\w+/!@#%^*-]{0,60}\d)(?=\d{0,60}[a-z])([\w+/=!@#%^*-]{10,200})(?![\w.(])/gi,
  ],
];

export function likelySecrets(text: string): LikelySecret[] {
  const found = new Map<string, LikelySecret>();
  for (const [kind, shape] of SHAPES) {
    for (const { 0: whole, 1: value = whole, index } of text.matchAll(shape)) {
      if (!found.has(value)) found.set(value, { kind, value, index });
    }
  }
  return [...found.values()];
}
