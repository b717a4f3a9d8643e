// Which files hold secrets, and which values those are. Links and the model both go by this.
import type { Bytes, Hash } from '../../base/hash';
import { nameOf } from '../../fs/paths';
import type { Entry, FileEntry } from '../../fs/tree';
import { Mask } from './mask';
import type { Reading } from './read-settings';
import { likelySecrets, type Secret } from './secret-values';

/** `.env`, `.env.local`, `.envrc`, `prod.env`, `.dev.vars`, and what editors and desktops make of them. */
const ENV_FILE =
  /(^|[ #])\.((flask)?env(rc)?|dev\.vars)($|[^a-z])|\.env($|[ ~_-]|\.(local|bak|backup|old|orig|save|txt)$)/i;
/** These are written to be committed. */
const TEMPLATE = /(^|[._-])(example|sample|template|dist)($|[._ -])|\.d\.ts$/i;
/** What a copy adds to a name, as in `id_rsa.bak`, `secrets copy 2.json` or `key (1).pem`. */
const COPY_MARK = /^copy of |( -)? copy( \d+)?| ?\(\d+\)|\.(bak|backup|old|orig)$|~$/gi;
const KEY_STORE = /\.(p12|pfx|jks|keystore|kdbx|ppk)$|^id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$)/i;
/** Often they hold none: a certificate is a `.pem` too, and most `.npmrc` files only set options. */
const MAY_HOLD_SECRETS = [
  /\.(pem|key|p8|asc|tfvars|secrets?|token)$/i,
  /^[._](npmrc|yarnrc(\.yml)?|pypirc|netrc|pgpass|my\.cnf|s3cfg|htpasswd|git-credentials|dockercfg)$/i,
  /(^|[._-])(secrets?|credentials?|kubeconfig)([._-](\w+\.)?(json|ya?ml|toml|ini|txt|properties))?$/i,
  /(service[_-]?account|client_secret|adminsdk).*\.json$|-[\da-f]{12}\.json$/i,
];
/** Below the root, an `auth.json` is more often a translation than Composer's. */
const TOOL_CONFIG =
  /^auth\.json$|(^|\/)\.(docker\/config\.json|kube\/config|aws\/config|git\/config)$/;

/** A larger file is data or a log. */
export const MAX_SETTINGS_BYTES = 256 * 1024;

/** Whether its name alone makes it a file of secrets. */
export function isSecretByName(path: string): boolean {
  const name = nameOf(path);
  return !TEMPLATE.test(name) && (ENV_FILE.test(name) || KEY_STORE.test(originalOf(name)));
}

/** Whether its name makes it a file of secrets, or one whose contents could. */
export function mayBeSecret(path: string): boolean {
  return isSecretByName(path) || mayHoldSecrets(path);
}

function mayHoldSecrets(path: string): boolean {
  const name = originalOf(nameOf(path));
  if (TEMPLATE.test(name)) return false;
  return TOOL_CONFIG.test(path) || MAY_HOLD_SECRETS.some((shape) => shape.test(name));
}

function originalOf(name: string): string {
  return name.replace(COPY_MARK, '');
}

export type Version = readonly [path: string, entry: Entry | null];

/** The secrets of all the versions of files that it has been shown. It forgets none. */
export class SecretFiles {
  /** By path: the names that each file of secrets now sets, and all the secrets that it has had. */
  private readonly files = new Map<string, Reading>();
  /** The same by content, which finds a copy under any name. */
  private readonly contents = new Map<Hash, Reading>();
  private readonly found = new Map<string, Secret>();
  /** The values of templates, and the plain words that files are named by. */
  private readonly published = new Set<string>();
  private cachedMask: Mask | null = null;

  get paths(): string[] {
    return [...this.files.keys()];
  }

  get secrets(): Secret[] {
    return [...this.found.values()];
  }

  get mask(): Mask {
    return (this.cachedMask ??= new Mask(this.secrets));
  }

  has(path: string): boolean {
    return this.files.has(path) || isSecretByName(path);
  }

  namesIn(path: string): readonly string[] {
    return this.files.get(path)?.names ?? [];
  }

  secretsIn(path: string): readonly Secret[] {
    return this.files.get(path)?.secrets ?? [];
  }

  async learn(versions: readonly Version[], read: (hash: Hash) => Promise<Bytes>): Promise<void> {
    const files = versions.filter((each): each is [string, FileEntry] => each[1]?.kind === 'file');
    async function readingOf(path: string, { hash }: FileEntry): Promise<Reading> {
      const { readSettings } = await import('./read-settings');
      return readSettings(originalOf(nameOf(path)), await read(hash));
    }

    for (const [path] of versions) {
      this.published.add(/^[a-z_-]+(?=\.|$)/i.exec(nameOf(path))?.[0] ?? '');
    }
    for (const [path, entry] of files) {
      if (!TEMPLATE.test(nameOf(path)) || !ENV_FILE.test(nameOf(path))) continue;
      for (const { value } of (await readingOf(path, entry)).secrets) {
        if (likelySecrets(value).length === 0) this.published.add(value);
      }
    }
    for (const [path, entry] of files) {
      const isCertain = this.has(path);
      if (!isCertain && (entry.size > MAX_SETTINGS_BYTES || !mayHoldSecrets(path))) continue;
      const { names, secrets } = await readingOf(path, entry);
      const hidden = secrets.filter(({ value }) => !this.published.has(value));
      if (isCertain || hidden.length > 0) this.add(path, { names, secrets: hidden });
      if (hidden.length > 0) this.contents.set(entry.hash, { names, secrets: hidden });
    }
    for (const [path, { hash }] of files) {
      const original = this.contents.get(hash);
      if (original && !TEMPLATE.test(nameOf(path))) this.add(path, original);
    }
  }

  private add(path: string, { names, secrets }: Reading): void {
    const all = new Map([...this.secretsIn(path), ...secrets].map((each) => [each.value, each]));
    this.files.set(path, { names, secrets: [...all.values()] });
    for (const secret of secrets) {
      if (this.found.has(secret.value)) continue;
      this.found.set(secret.value, secret);
      this.cachedMask = null;
    }
  }
}
