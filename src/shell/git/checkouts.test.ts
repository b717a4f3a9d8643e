// Real git makes each checkout. It is imported, worked on here and exported, and real git judges that.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { commit } from '../../fs/branch.fixture';
import { bash } from '../../../e2e/support/real-git';
import { importFolder } from '../../archive/folder';
import { importZip } from '../../archive/unzip';
import { exportZip } from '../../archive/zip';
import { diffTrees } from '../../fs/change-set';
import { adoptImport } from '../../git/checkout/adopt';
import { withGit } from '../../git/checkout/export';
import { filesOnDisk, tempFolder } from '../../git/disk.fixture';
import { EMPTY_TREE } from '../../fs/tree';
import { gitProject } from './git.fixture';

const COMMIT = 'git add -A && git commit -qm Change';
const START = `git init -q; mkdir -p src/deep docs; printf 'one\\ntwo\\n' > a.txt; echo b > src/b.txt
  echo c > src/deep/c.txt; echo d > docs/d.txt; echo '#!/bin/sh' > run.sh; chmod +x run.sh; ${COMMIT}`;
const AGAIN = 'git ls-files -z | xargs -0 rm; git checkout -q .';
const SUBMODULE = `git init -q ../lib; (cd ../lib; ${START}); git config --global protocol.file.allow always
  git submodule -q add ../lib modules/lib; ${COMMIT}`;
const LFS = `git lfs install > /dev/null; git lfs track '*.bin' > /dev/null; seq 500 > big.bin; ${COMMIT}`;
const AUTOCRLF = `git config --global core.autocrlf true; ${AGAIN}`;
const FILTER = `git config --global filter.rot.clean 'tr a-z n-za-m'; git config --global filter.rot.smudge 'tr n-za-m a-z'
  echo '*.rot filter=rot' > .gitattributes; echo secret > x.rot; ${COMMIT}`;
const LINKS = `ln -s a.txt link; ln -s ../docs src/docs; ${COMMIT}`;
const diverged = (side: string, main: string) =>
  `git switch -qc side; ${side}; ${COMMIT}; git switch -q main; ${main}; ${COMMIT}`;
const hasLfs = which.sync('git-lfs', { nothrow: true }) !== null;

/** `setup` runs after a first commit, with a global config of its own that the import does not get. */
async function opened(setup: string, arrival = 'zip -qry') {
  const root = tempFolder();
  const real = (folder: string, line: string) =>
    bash(root, `export GIT_CONFIG_GLOBAL=$PWD/config; mkdir -p ${folder}; cd ${folder}; ${line}`);
  expect(real('made', `set -e; ${START}\n${setup}`)).toMatchObject({ exitCode: 0 });

  async function imported() {
    if (arrival !== 'folder') {
      real('.', `${arrival} made.zip made`);
      return importZip(new File([readFileSync(join(root, 'made.zip'))], 'made.zip'));
    }
    const paths = readdirSync(join(root, 'made'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
    return importFolder(
      paths.map((path) => ({ path: relative(root, path), file: new Blob([readFileSync(path)]) })),
    );
  }
  const { tree, repository, contents } = await adoptImport(await imported());
  const project = await gitProject({});
  await commit(project.workspace, { changes: diffTrees(EMPTY_TREE, tree), contents });
  await commit(project.repository, { changes: diffTrees(EMPTY_TREE, repository), contents });

  async function exported() {
    const { workspace, repository } = project;
    const read = (hash) => workspace.read(hash).catch(() => repository.read(hash));
    const zip = await exportZip(await withGit({ tree: workspace.tree, read }, repository));
    writeFileSync(join(root, 'back.zip'), Buffer.from(await zip.arrayBuffer()));
    real('back', 'unzip -q ../back.zip');
  }
  return { root, real, project, exported };
}

async function staysAsItIs(setup: string, arrival?: string) {
  const { real, project, exported } = await opened(setup, arrival);
  const marks = 'git ls-files -v | grep -v new.txt';
  expect(await project.run('git status -s; git diff')).toMatchObject({ stdout: '', stderr: '' });
  expect(await project.run(`echo new > new.txt; ${COMMIT}`)).toMatchObject({ exitCode: 0 });
  await exported();
  const verdict = `git fsck --no-dangling 2>&1; git status -s; git show --name-status --format=; ${marks}`;
  expect(real('back', verdict).stdout).toBe(`A\tnew.txt\n${real('made', marks).stdout}`);
}

/** Each line runs here, and with real git on the checkout that was imported. */
async function agrees(setup: string, script: string) {
  const { root, real, project, exported } = await opened(setup);
  for (const line of script.split('\n')) {
    const [ours, { stdout, exitCode }] = [await project.run(line), real('made', line)];
    expect.soft(ours, `${line}\n${ours.stderr}`).toMatchObject({ stdout, exitCode });
  }
  await exported();
  const state = 'git fsck --no-dangling 2>&1; git status -s; git ls-files -vs; git show-ref';
  expect(real('back', state)).toEqual(real('made', state));
  expect(filesOnDisk(join(root, 'back'))).toEqual(filesOnDisk(join(root, 'made')));
}

describe('one new file is committed alone, and the export is sound and clean, with @extended', () => {
  test.each(
    Object.entries({
      'a submodule': SUBMODULE,
      'a submodule that is not checked out': `${SUBMODULE}; git submodule -q deinit --all`,
      'a submodule and a global core.autocrlf': `git config --global core.autocrlf true; ${SUBMODULE}`,
      'assume-unchanged': 'git update-index --assume-unchanged a.txt; echo local >> a.txt',
      'skip-worktree':
        'git update-index --skip-worktree a.txt run.sh; echo local >> a.txt; rm run.sh',
      'a sparse checkout': 'git sparse-checkout set src/deep',
      'a sparse index': 'git sparse-checkout set --sparse-index docs',
      'index version 4': `mkdir ${'long'.repeat(40)}; cp a.txt long*; ${COMMIT}; git update-index --index-version 4`,
      'a global core.autocrlf': AUTOCRLF,
      '.gitattributes in a subfolder': `echo '*.txt text eol=crlf' > src/.gitattributes; ${COMMIT}; ${AGAIN}`,
      'core.symlinks=false': `${LINKS}; git config core.symlinks false; ${AGAIN}`,
      'core.ignorecase': `echo '*.LOG' > .gitignore; ${COMMIT}; git config core.ignorecase true
        touch x.log; mv a.txt A.txt; mv src Src`,
      'core.precomposeunicode': `mkdir é; echo e > é/ü; ${COMMIT}; git config core.precomposeunicode true
        mv é/ü ${'é/'.normalize() + 'ü'.normalize('NFD')}; mv é ${'é'.normalize('NFD')}`,
      'a name with a backslash': `echo x > 'src/back\\slash'; ${COMMIT}`,
      'a filter': FILTER,
      "a filter in the user's global attributes": `git config --global filter.z.clean 'gzip -n'
        git config --global filter.z.smudge gunzip; git config --global core.attributesFile $PWD/../all
        echo '*.z filter=z' > ../all; seq 100 > x.z; ${COMMIT}`,
      'ident and working-tree-encoding': `printf 'id ident\\nwide working-tree-encoding=UTF-16LE\\n' > .gitattributes
        echo '$Id$' > id; printf 'a\\0\\n\\0' > wide; ${COMMIT}; ${AGAIN}`,
      'a tracked node_modules': `mkdir -p node_modules/x; cp run.sh node_modules/x; ${COMMIT}`,
      'a tracked .DS_Store': `echo x > src/.DS_Store; ${COMMIT}`,
    }),
  )('%s', (_, setup) => staysAsItIs(setup));

  test.skipIf(!hasLfs)('Git LFS', () => staysAsItIs(LFS));
  test('a zip that followed symlinks', () => staysAsItIs(LINKS, 'zip -qr'));
  test('a folder, which tells of no modes or symlinks', () =>
    staysAsItIs(`${LINKS}; ${SUBMODULE}`, 'folder'));
});

describe('further work agrees with real git, with @extended', () => {
  const SIDE = `git switch -qc side; echo side >> a.txt; echo side >> docs/d.txt; echo e > docs/e.txt
    echo f > src/f.txt; ${COMMIT}; git switch -q main`;

  test('changes that were made before the import', () =>
    agrees(
      `${AUTOCRLF}; sed -i s/one/eno/ a.txt; echo more >> src/b.txt; rm docs/d.txt; chmod -x run.sh`,
      `git status -s; git diff; ${COMMIT}`,
    ));

  test('a global core.autocrlf', () =>
    agrees(
      `${SIDE}; ${AUTOCRLF}`,
      `printf 'three\\r\\n' >> src/b.txt; printf 'new\\r\\n' > new.txt; git diff; ${COMMIT}
      git switch -q side; git status -s`,
    ));

  test('attributes at several depths', () =>
    agrees(
      `printf '[attr]dos text eol=crlf\\r\\n* text=auto\\r\\n*.bat dos\\r\\n' > .gitattributes
      printf 'deep/** -text\\n"a b" eol=crlf\\n' > src/.gitattributes; echo '*.raw binary' > .git/info/attributes; ${COMMIT}`,
      `for f in x.bat x.raw src/x src/deep/x 'src/a b'; do printf 'a\\r\\nb\\n' > "$f"; done; printf 'a\\rb\\r\\n' > cr; ${COMMIT}
      rm -r x.* src; git checkout -q .; git status -s`,
    ));

  test('a sparse checkout', () =>
    agrees(
      `${SIDE}; git sparse-checkout set src`,
      `git switch -q side; git status -s; git ls-files -v
      git reset -q --hard main; git ls-files -v; git merge -q ORIG_HEAD
      mkdir docs; echo x > docs/x; git add -A
      git status -s; rm -r docs`,
    ));

  test('marked files', () =>
    agrees(
      `${SIDE}; git update-index --skip-worktree a.txt; git update-index --assume-unchanged src/b.txt
      echo local | tee -a a.txt src/b.txt`,
      `git switch -q side
      git checkout -q src/b.txt; git reset -q --hard; cat a.txt src/b.txt
      git update-index --no-skip-worktree a.txt; git status -s`,
    ));

  test('a submodule', () =>
    agrees(
      `${SIDE}; ${SUBMODULE}`,
      `echo x > modules/lib/x; git status -s; git status --porcelain; git clean -fd; git stash -u
      echo x >> modules/lib/a.txt; git status -s; git status
      git add modules/lib/a.txt
      git switch -q side; git status -s; git clean -fd; git switch -q main; git reset -q --hard`,
    ));

  test('core.symlinks=false and core.filemode=false', () =>
    agrees(
      `${LINKS}; git config core.symlinks false; git config core.filemode false; ${AGAIN}`,
      `printf run.sh > link; echo x > new.sh; chmod +x new.sh; ${COMMIT}; git checkout -q HEAD~ link`,
    ));

  test.skipIf(!hasLfs)('Git LFS', () =>
    agrees(
      LFS,
      `seq 9 >> big.bin; seq 7 > new.bin; git diff; ${COMMIT}; git show HEAD:new.bin
      git checkout -q HEAD~ big.bin; rm new.bin; git checkout -q new.bin`,
    ),
  );

  test('enough new files for a pack', () =>
    agrees(
      '',
      `for n in $(seq 110); do mkdir -p many/$n; seq $((n * 9)) > many/$n/f; done; ${COMMIT}
      git show --shortstat; git rm -rq many/1*; git commit -qm Fewer; git checkout -q HEAD~ .`,
    ));
});

test.each([
  [FILTER, 'echo more >> x.rot; git add -A', /x\.rot .* filter=rot/],
  [FILTER, 'echo new > y.rot; git stash -u', /y\.rot .* filter=rot/],
  ['git config commit.gpgsign true', 'git commit --allow-empty -m x', /signs each commit/],
  ['git config core.worktree ..', 'git branch x', /core\.worktree/],
  ['echo /elsewhere > .git/objects/info/alternates', 'git tag x', /borrows objects/],
  ['git update-index --split-index', 'git add -A', /split index/],
  ['rm -rf .git; git init -q --object-format=sha256', 'git add -A', /objectformat=sha256/],
  [`touch $'caf\\xe9'; ${COMMIT}`, 'git commit -am x --allow-empty', /not UTF-8/],
  ['git init -q inner', 'git add -A', /inner\/ is a repository of its own/],
  [SUBMODULE, 'cd modules/lib; git commit -am x', /repository of its own/],
  [SUBMODULE, 'git rm -r modules', /submodule/],
  [
    diverged('echo e > docs/e.txt', 'git mv docs guide'),
    'git merge side',
    /docs\/e\.txt to a folder/,
  ],
  [
    `git config merge.own.driver true; echo '* merge=own' > .git/info/attributes
    ${diverged('echo side >> a.txt', 'echo main >> a.txt')}`,
    'git cherry-pick side',
    /merge\.own\.driver/,
  ],
])('what cannot be honoured is refused, with the reason: %#', async (setup, line, reason) => {
  const { project } = await opened(setup);
  const before = project.repository.tree;
  const result = await project.run(line);
  expect(result).toMatchObject({ exitCode: 128, stderr: expect.stringMatching(reason) });
  expect(project.repository.tree).toBe(before);
});

test('a filtered file that is as it was imported can be added again, and restored', async () => {
  const { project } = await opened(FILTER);
  const line = `git rm -rq --cached .; git add -A; echo x > x.rot; git status -s; git restore .; cat x.rot`;
  expect(await project.run(line)).toMatchObject({ stdout: ' M x.rot\nsecret\n', stderr: '' });
});
