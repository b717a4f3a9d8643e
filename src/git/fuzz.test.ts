import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damagedBytes, runs } from '../../e2e/support/damage';
import { GitError } from './errors';
import { parsePatch } from './patch/parse';
import { parseAddress } from './remote/address';
import { decodeIndex, encodeIndex } from './store/index-file';
import { EMPTY_BLOB, FILE } from './version';

/** What `read` gives, or nothing if it refuses as git would. */
function unlessRefused<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch (error) {
    expect(error).toBeInstanceOf(GitError);
    return [];
  }
}

const PATCH = `diff --git a/a b/b
similarity index 50%
rename from a
rename to "\\303\\251"
--- a/a
+++ "b/\\303\\251"
@@ -1,2 +1,2 @@
 one
-two
+three
\\ No newline at end of file
diff --git a/c b/c
new file mode 100644
GIT binary patch
literal 1
IcmZPo000310RR91

`;

test('a damaged patch is refused, or gives hunks of marked lines', () => {
  fc.assert(
    fc.property(damagedBytes(Buffer.from(PATCH)), fc.boolean(), (bytes, recount) => {
      const patches = unlessRefused(() =>
        parsePatch(bytes.toString('latin1'), { strip: 1, recount }),
      );
      for (const { lines } of patches.flatMap(({ hunks }) => hunks)) {
        expect(lines.filter((line) => !/^[ +-]/.test(line))).toEqual([]);
      }
    }),
    runs(300),
  );
});

test('a damaged index is refused, or gives no more entries than it has room for', async () => {
  const entries = ['a', 'src/b'].map((path) => ({ path, mode: FILE, oid: EMPTY_BLOB, stage: 0 }));
  fc.assert(
    fc.property(damagedBytes(await encodeIndex(entries)), (bytes) => {
      expect(unlessRefused(() => decodeIndex(bytes)).length).toBeLessThanOrEqual(entries.length);
    }),
    runs(300),
  );
});

test('a damaged address is refused, or gives a web address with no credentials', () => {
  const addresses = [
    'https://me:token@github.com/owner/repo/tree/main/src',
    'git clone git@gitlab.com:group/repo.git#next',
  ].map((address) => damagedBytes(Buffer.from(address)));
  fc.assert(
    fc.property(fc.oneof(...addresses), (bytes) => {
      let url: string;
      try {
        ({ url } = parseAddress(bytes.toString()));
      } catch (error) {
        expect(error.message).toContain('not the address of a repository');
        return;
      }
      expect(url).toMatch(/^https?:\/\/[^@/]+\//);
    }),
    runs(300),
  );
});
