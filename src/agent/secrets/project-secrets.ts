// Keeps the values of an open project's files of secrets out of what its model is told.
import { hashOf, type Bytes, type Hash } from '../../base/hash';
import { Queue } from '../../base/queue';
import { diffTrees } from '../../fs/change-set';
import type { Snapshot } from '../../fs/snapshot';
import { encodeText } from '../../fs/text';
import { EMPTY_TREE, lookup, withEntries, type Tree } from '../../fs/tree';
import { textAsMeant } from '../../settings/private/appended-text';
import { SecretFiles, type Version } from '../../settings/private/secret-files';
import type { Secret } from '../../settings/private/secret-values';

/** A mask names its variable, which is how the model can refer to the value. */
export const MASK = /\[masked:[\w.-]+\]/;

function maskOf(name: string): string {
  return `[masked:${name.replace(/^.*[:/]/, '').replace(/[^\w.-]/g, '_') || 'secret'}]`;
}

/**
 * Text is masked once, before it goes into the log. So an event reads the same in every request,
 * and a summary, which is written from the log, has no value to repeat.
 */
export class ProjectSecrets {
  /** A value stays a secret after its file has been changed, moved or deleted. */
  readonly files = new SecretFiles();
  private learned: Tree = EMPTY_TREE;
  private readonly learning = new Queue();

  constructor(private readonly project: Snapshot) {}

  /** Takes in what is new in the project, or in a fork of it. */
  learn(from = this.project): Promise<void> {
    return this.learning.run(async () => {
      const { tree } = from;
      const changes = diffTrees(this.learned, tree);
      const versions = changes.map(({ path, after }): Version => [path, after]);
      await this.files.learn(versions, (hash) => from.read(hash));
      this.learned = tree;
    });
  }

  /** Goes by what has been learned so far. */
  mask(text: string, isShown: (secret: Secret) => boolean = () => false): string {
    return this.files.mask.text(text, (secret) => (isShown(secret) ? null : maskOf(secret.name)));
  }

  async hide(text: string): Promise<string> {
    await this.learn();
    return this.mask(text);
  }

  /**
   * The files as they are searched and attached. Each file of secrets holds only its names, on the
   * lines that set them, so that no pattern can test a guess at a value.
   *
   * @param allowed The one that the user has let the model read.
   */
  async namesOnly(snapshot: Snapshot, allowed?: string): Promise<Snapshot> {
    await this.learn(snapshot);
    const contents = new Map<Hash, Bytes>();
    const versions: Version[] = [];
    for (const path of this.files.paths) {
      const file = lookup(snapshot.tree, path);
      if (file?.kind !== 'file' || path === allowed) continue;
      const names = this.files.namesIn(path).toSorted((a, b) => b.length - a.length);
      const lines = textAsMeant(await snapshot.read(file.hash)).split('\n');
      const bytes = encodeText(lines.map((line) => nameOnly(line, names)).join('\n'));
      const hash = hashOf(bytes);
      contents.set(hash, bytes);
      versions.push([path, { ...file, hash, size: bytes.length }]);
    }
    if (versions.length === 0) return snapshot;
    return {
      tree: withEntries(snapshot.tree, versions),
      read: async (hash) => contents.get(hash) ?? (await snapshot.read(hash)),
    };
  }
}

function nameOnly(line: string, names: readonly string[]): string {
  const name = /^\s*[#;]/.test(line) ? undefined : names.find((each) => line.includes(each));
  return name ? `${name}=${maskOf(name)}` : '';
}
