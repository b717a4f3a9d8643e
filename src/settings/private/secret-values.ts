// What makes a value a secret: its name, or its look.

export interface Secret {
  /** The variable or field that holds it, or else the kind of thing that it looks like. */
  readonly name: string;
  readonly value: string;
}

const SECRET_WORD =
  /(secret|token|passw(or)?d|passphrase|passcode|credential)s?$|(api|access|private|secret|app|master)key$|^(db|smtp|mail|ftp)?(pass|pwd?)$|^(key|auth|authorization|pat|pin|salt|pepper|seed|mnemonic|cookie|signature)$/;
/** A last word that makes it a fact about a secret, as in `TOKEN_TTL`, `AUTH_URL` and `KEY_FILE`. */
const DESCRIBES =
  /^(ur[il]|endpoint|host|domain|port|path|file|dir|name|user|username|email|id|type|mode|method|provider|driver|header|prefix|issuer|audience|scopes?|region|version|alg|algorithm|format|length|size|rounds|limit|ttl|age|timeout|lifetime|expiry|expires|expiration|in|ms|seconds|minutes|hours|days|enabled|required)$/;
/** As in `SORT_KEY` and `MAX_TOKENS`. */
const OTHER_SENSE =
  /\b(sort|primary|foreign|partition|cache|storage|routing|public) key$|\b(max|min)\b.*\btokens?$/;

export function isSecretName(name: string): boolean {
  const words = name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)?.map((word) => word.toLowerCase());
  if (!words || DESCRIBES.test(words.at(-1) ?? '')) return false;
  return !OTHER_SENSE.test(words.join(' ')) && words.some((word) => SECRET_WORD.test(word));
}

/** Defaults that everyone knows, blanks to fill in, and references to other variables. */
const STAND_INS = [
  /^(true|false|yes|no|on|off|null|none|undefined|(dis|en)abled|default|local(host)?|dev(elopment)?|production|test(ing)?|demo|dummy|todo|0|1)$/i,
  /^(pass(word)?|secret|token|key|root|admin|user|guest|postgres(ql)?|mysql|mongo(db)?|redis|minioadmin)$/i,
  /^(your|my)[ _-][a-z _-]*(here|key|token|secret|password)$|^(change|replace)[ _-]?(me|this|it)|example(key)?$|placeholder|x{6}|^[*.x]+$/i,
  /^(\$\{.*\}|\$[A-Z_]+|\$\(.*\)|<.*>|\{\{.*\}\}|\[masked.*\])$/,
];

/** Whether it hides nothing, whatever it is called. Masking it would only spoil ordinary text. */
export function isStandIn(value: string): boolean {
  return value === '' || STAND_INS.some((shape) => shape.test(value));
}

/** The most telling come first. Where there is a group, it is the secret. */
const SHAPES: readonly (readonly [kind: string, shape: RegExp])[] = [
  [
    'Private key',
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s+[\w-]+: .*){0,5}((?:[\w+/=\s]|\\[nr]){40,16000})/g,
  ],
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
  ['Password in an address', /:\/\/[\w.%-]{0,100}:([^\s/@$<{["'`]{6,200})@/g],
  ['Bearer token', /\bBearer (?=[\w.~+/-]{0,60}\d)([\w.~+/-]{20,})/g],
  [
    'Password or key',
    // Letters with digits, and no call or property after them, which would make it code.
    /(?:secret|token|passw(?:or)?d|(?:api|access|private|secret)[_-]?key)["']? {0,3}[:=] {0,3}["'`]?(?=[\w+/!@#%^*-]{0,60}\d)(?=\d{0,60}[a-z])([\w+/=!@#%^*-]{10,200})(?![\w.(])/gi,
  ],
];

/** Text that looks like a credential, wherever it stands. */
export function likelySecrets(text: string): Secret[] {
  const found = new Map<string, Secret>();
  for (const [name, shape] of SHAPES) {
    for (const { 0: whole, 1: value = whole } of text.matchAll(shape)) {
      if (!found.has(value) && !isStandIn(value)) found.set(value, { name, value: value.trim() });
    }
  }
  return [...found.values()];
}

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
/** Words and versions, as in `base64Encoder` or `uploads2024`, turn less often than chance does. */
const TURN = /\d(?=[a-z])|[a-z](?=\d)/gi;

/** The words of a text that no person made up. In a private file, such a word is a secret. */
export function randomWords(text: string): string[] {
  const isRandom = (run: string): boolean =>
    (run.match(TURN) ?? []).length >= 3 || (run.match(/[A-Z]{2}[a-z]/g) ?? []).length >= 3;
  return (text.match(/[\w+-]{12,}/g) ?? []).filter(
    (word) => UUID.test(word) || word.match(/[a-z\d]{12,}/gi)?.some(isRandom),
  );
}

/** All before the last `@` of the authority, since people leave `@`, `#` and `/` unescaped. */
const PASSWORD_IN_ADDRESS = /:\/\/[^\s/:@]*:(?!\d+\/)(\S+)@[^\s@]/;
/** A setting within a value, as in a query or a connection string. */
const INNER_SETTING = /([\w-]+)=([^\s&;]+)/g;

/** What is secret of a setting's value: all of it, some parts, or nothing. */
export function secretPartsOf(name: string, value: string): string[] {
  const random = randomWords(value);
  const isOneToken = random.length > 0 && /^[\w+/=-]+$/.test(value);
  const inner = [...value.matchAll(INNER_SETTING)].filter(([, key = '']) => isSecretName(key));
  const parts = [
    ...(isSecretName(name) || isOneToken ? [value] : random),
    ...likelySecrets(value).map((secret) => secret.value),
    ...inner.map(([, , setting = '']) => setting),
    PASSWORD_IN_ADDRESS.exec(value)?.[1] ?? '',
  ];
  return parts.filter((part) => !isStandIn(part));
}
