// Each script runs line by line in this shell and in bash with real git, on the same files. Output,
// exit codes and files must agree, and so must the commits' ids, which the lines print.
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bash } from '../../../e2e/support/real-git';
import { filesIn, filesOnDisk, tempFolder, writeFolder } from '../../git/disk.fixture';
import { gitProject } from './git.fixture';
import { writeFiles } from '../project.fixture';

const numbered = (count: number) =>
  Array.from({ length: count }, (_, n) => `line ${n + 1}\n`).join('');

const FILES = {
  '.gitignore': 'dist/\n*.log\n!keep.log\n',
  'README.md': '# Title\n\nSome words.\n',
  'long.txt': numbered(30),
  'run.sh': '#!/bin/sh\necho hi\n',
  'logo.bin': new Uint8Array([0, 1, 2, 255]),
  'src/app.js': 'function one() {\n  return 1;\n}\n\nfunction two() {\n  return 2;\n}\n',
  'src/deep/é ü.txt': 'no final newline',
  'dist/out.js': 'built\n',
};
const START = 'git init -q && git add -A && git commit -qm First';

/** The words differ by design, or between versions of git. */
const comparable = (output: string) =>
  output
    .replace(/^Merge made by .*/gm, 'Merge made')
    .replace('Initial commit', 'No commits yet')
    .replace(/^-- \n\d.*/gm, '-- ')
    .replace(/(Not Committed Yet *) \d{4}-\S+ \S+ \S+/g, '$1')
    .replace(/ +$/gm, '')
    .replace(/\+00:00/g, 'Z');

async function compare(script: string, start = START, files = FILES) {
  const project = await gitProject(files);
  const folder = tempFolder();
  await writeFolder(folder, project.workspace);
  for (const line of [start, ...script.split('\n')].map((text) => text.trim()).filter(Boolean)) {
    const [ours, real] = [await project.run(line), bash(folder, line)];
    const expected = `exit ${real.exitCode}\n${comparable(real.stdout)}`;
    expect
      .soft(`exit ${ours.exitCode}\n${comparable(ours.stdout)}`, `${line}\n${ours.stderr}`)
      .toBe(expected);
  }
  expect(await filesIn(project.workspace)).toEqual(filesOnDisk(folder));

  // Real git must find our repository sound, and in the state of its own.
  const copy = tempFolder();
  await writeFolder(copy, project.workspace);
  await writeFolder(join(copy, '.git'), project.repository);
  const state =
    'git fsck --strict --no-dangling 2>&1; git status -sb; git ls-files -s; git show-ref';
  expect(bash(copy, state)).toEqual(bash(folder, state));
}

describe('git agrees with real git on', () => {
  test('a first commit', () =>
    compare(
      `git status
      git status -sb
      git log
      git commit -m Nothing
      git add nope
      git add dist src
      git add -n .
      git status
      git reset
      git add -N README.md; git status -s; git diff
      git add . && git commit -m First -m "A body.  " -m "" -m More
      git status
      git log --stat
      git rev-parse HEAD --show-prefix HEAD^{tree} | sort
      git rev-parse --abbrev-ref HEAD; git rev-parse --short HEAD; git rev-parse -q --verify nope
      git ls-files -s; git ls-files -o; git ls-files -oi --exclude-standard
      test -d .git && cat .git/HEAD`,
      'git init -q',
    ));

  test('status and diff', () =>
    compare(`
      sed -i 's/line 2$/two/; s/line 9$/nine/; /line 25$/d' long.txt; chmod -x run.sh; rm README.md
      printf ' and more' >> 'src/deep/é ü.txt'; echo x >> logo.bin; ln -s long.txt link
      mkdir -p new/sub; echo a > new/sub/a; echo b > new/b.log; echo c > keep.log; echo d > 'a b'
      sed -i 's/^function two/function half() {\\n  return 1;\\n}\\n\\n&/' src/app.js
      git status; git status -s --ignored; git status --porcelain -uall; git status -uno
      git diff
      git diff --stat --summary; git diff --numstat; git diff --shortstat; git diff --name-status
      git diff -U1 long.txt; git diff -U0 -R -- long.txt; git diff --name-only -- '*.txt' ':!src'
      git diff --quiet
      git diff nope
      cd src && git status -s && git status --porcelain . && git diff --stat . && git ls-files
      git add -u; git mv long.txt src/longer.txt; git add link; echo more >> src/longer.txt
      git status; git status -s; git status -z; git ls-files -m
      git diff --cached; git diff --staged --stat; git diff HEAD --name-status --diff-filter=RD
      git commit -am Second
      git diff HEAD~1 HEAD --stat -p --no-renames src; git diff HEAD^..HEAD --numstat
      sed -i 's/  return/    return/' src/app.js; git diff -w; git diff -b --stat README.md --
      printf 'end \\n<<<<<<< x\\n\\n' >> src/app.js; git diff --check
      git diff --no-index run.sh keep.log`));

  test('log, show and grep @extended', () =>
    compare(`
      echo needle >> long.txt; git commit -qam 'Add a needle' --author 'Other User <g@example.com>'
      git tag v1; git tag -a v1.10 -m Ten HEAD~1; git tag v1.9; git mv long.txt moved.txt; git commit -qsm Move
      git switch -qc topic HEAD~1; echo t > t; git add t; git commit -qm Topic; git switch -q main
      git merge topic --no-edit
      git commit --allow-empty -m Empty --date 2020-01-02T03:04:05-0500
      git log; git log --oneline --decorate --all; git log -2 --stat; git log -p --no-merges -n 3
      git log --graph --oneline; git log --graph -4
      git log --format='%h %p %an <%ae> %ad %cI %s%d%n%b' --date=short; git log --pretty=format:%H --reverse
      git log --oneline --author=Other; git log --oneline -i --grep=MOVE; git log --oneline -S needle
      git log --oneline -- long.txt; git log --oneline --follow moved.txt; git log --oneline t
      git log --oneline topic..main; git log --oneline --first-parent --skip 1; git log --oneline HEAD~2...topic
      git log --name-status --format=%s; git log --pretty=fuller -1; git log --oneline --since=2030-01-01
      git rev-list --count HEAD; git merge-base HEAD~2 topic; git merge-base --is-ancestor main topic
      git show v1; git show v1.10 --stat; git show HEAD~2 --name-only --format=; git show -s topic HEAD
      git show v1:README.md; git show HEAD:src; git show :t
      git show HEAD:nope
      git tag; git tag -n; git tag -l 'v1.*' --sort=-v:refname; git tag --contains v1; git tag -d v1.9
      git tag v1
      git grep -n return; git grep -ic 'LINE 1'; git grep -l -e one -e Title; git grep -L line
      git grep -n -C1 'line 2\\|line 5' -- '*.txt'; git grep -ohwE 'tw(o|ice)' v1; cd src; git grep -F 'one()'
      git grep absent`));

  test('branches, and carrying changes between them', () =>
    compare(`
      git branch topic; git branch topic; git branch 'a..b'; git branch topic/sub
      git checkout -b work/one; echo 1 >> README.md; git rm -q run.sh; mkdir run.sh; echo x > run.sh/x
      git add . && git commit -m One
      echo local >> long.txt; git checkout main
      git switch -; git branch -v; git branch --show-current; git branch --no-merged main
      echo mine >> README.md; git switch main
      git checkout -- README.md; echo y > run.sh/y; git switch main
      git clean -fq; git switch topic; git branch -d work/one
      git switch HEAD~0
      git checkout work/one~1; git status -sb; git checkout -f main
      git checkout work/one -- README.md; git status -s; git restore --staged .; git restore README.md
      git restore --source work/one README.md; git status -s; git checkout .; git checkout nope
      git branch -m work/one work; git branch --format='%(refname:short) %(objectname:short)'
      git branch -u work; git status; git branch -vv; git rev-parse --abbrev-ref @{u}
      git merge --ff-only work; git branch -D topic; git branch -a`));

  test('merges', () =>
    compare(`
      git switch -qc side; sed -i 's/line 3$/side/; s/line 20$/both side/' long.txt; git mv src/app.js app.js
      git rm -q README.md; echo side > added; git add -A; git commit -qm Side; git switch -q main
      sed -i 's/line 10$/main/; s/line 20$/both main/' long.txt; sed -i s/2/22/ src/app.js
      echo more >> README.md; echo main > added; git add -A; git commit -qm Main
      git merge --ff-only side
      git merge side | sort
      git status; git status -s; cat long.txt added app.js; git diff --name-only --diff-filter=U; git ls-files -u
      git commit -m Early > /dev/null
      git show :3:added; git merge --abort; git status -s; cat src/app.js
      git merge side > /dev/null; git checkout --theirs added long.txt; git rm -q README.md; git add .; git status
      git commit -m Merged; git log --oneline --graph; git merge side
      git reset -q --hard HEAD~1; git rm -q README.md; git commit -qm Drop; git merge -X ours side -m Ours
      git switch -qc more; echo m > m; git add m; git commit -qm M; git switch -q -; git merge --squash more; git status -s
      git reset --hard; git merge --no-ff more; git log -1`));

  test('reset, rm, mv, clean and stash @extended', () =>
    compare(`
      echo 2 >> long.txt; echo 2 >> README.md; git commit -m Partial long.txt; git commit --amend -am Both
      git reset --soft HEAD~; git status -s; git reset README.md; git reset ORIG_HEAD; git reset --hard HEAD@{3}
      git rm src; git rm nope; echo x >> run.sh; git rm run.sh
      git rm --cached run.sh; git rm -r src/deep; git mv src lib; git mv README.md long.txt; git mv README.md lib
      git status -s; git reset -q --hard; git status -s
      mkdir -p junk/empty src/tmp; echo a > junk/a; echo b > src/tmp/b.log; echo c > src/tmp/c; echo d > d; echo e > e.log
      git clean
      git clean -n; git clean -nd; git clean -ndX; git clean -ndx -e d; cd src; git clean -nd
      git clean -fd; git status -s --ignored
      git stash; git stash pop
      echo s >> long.txt; echo n > n; git add n; rm run.sh; echo u > u; git stash | cut -c 1-60; git status -s
      echo r >> README.md; git stash push -u -m Second; git stash list; git stash show -p stash@{1}; ls
      git stash apply -q --index 1; git status -s; git stash pop -q; git status -s; git stash list
      git stash push -q -- README.md; git status -s; git stash drop -q; git commit -qam Keep
      git stash show; sed -i 's/^s$/other/' long.txt; git commit -qam Other; git stash pop; cat long.txt; git stash clear`));

  test('patches, config and remotes @extended', () =>
    compare(`
      sed -i 's/line 15$/x/' long.txt; chmod -x run.sh; echo y >> logo.bin; git mv README.md 'READ ME'; ln -s src l
      echo '!' >> 'src/deep/é ü.txt'; git rm -q src/app.js; git add -A; git diff --cached --binary > p.log; git reset -q --hard
      git apply --check p.log; git apply --index p.log; git status -s; git apply -R --index p.log; git status -s
      sed -i '1i top' long.txt; cat p.log | git apply; git status -s
      git apply p.log
      rm p.log
      printf -- '--- a/long.txt\\n+++ b/long.txt\\n@@ -3,9 +3,9 @@\\n line 2\\n-line 3\\n+three\\n line 4\\n' > q.log; git apply q.log
      git apply --recount q.log; head -5 long.txt
      echo nonsense | git apply
      git config user.name 'A "B" #c'; git config user.name; git config --add a.B.c 1; git config --add a.B.c 2
      git config a.B.c 3
      git config --get-all a.B.c; git config --get-regexp '^a\\.'; git config --unset-all a.B.c; git config a.B.c
      git remote add origin https://example.com/a.git; git remote add origin x
      git remote rename origin up; git remote set-url up git@example.com:b.git; git remote -v; git config --local -l
      git remote remove up; git remote get-url up`));

  test('the rarer options @extended', () =>
    compare(`
      git switch -qc side; sed -i 's/line 5$/side/' long.txt; git mv README.md é.md; echo more >> é.md
      git add --chmod=+x long.txt é.md; git commit -sm Side --trailer 'Co-authored-by=A <a@example.com>'; git reset -q --hard
      git diff HEAD^! -z --name-status; git diff main -M9 --name-status; git diff main --find-renames=50% --stat=60
      git diff main:README.md side:é.md; git rev-parse main:run.sh :long.txt; cd src; git rev-parse --git-common-dir
      git diff main -- long.txt > p.log; git switch -q main; sed -i 's/line 7$/main/' long.txt; git commit -qa --fixup side
      git rev-list --left-right --count main...side; git commit --allow-empty -C side; git log --oneline --left-right main...side
      git apply --3way p.log > /dev/null; git diff --cached; git reset -q --hard
      sed -i 's/line 5$/other/' long.txt; git commit -qam Other; git apply -3 p.log > /dev/null
      git status -s; head -12 long.txt; git reset -q --hard
      echo kept >> run.sh; git reset --keep HEAD~; git status -s; git checkout -q .; git merge side -m Merge
      git log --topo-order --format='%<(8,trunc)%s|%>(14)%an|%ad' --date='format:%d %b %Y %H:%M'; git log --oneline --full-history é.md
      sed -i 's/$/\\r/' run.sh; git diff --ignore-cr-at-eol --numstat | grep -vc ^0
      git commit -qam Last; git reset -q --hard HEAD~; git reflog -2`));

  const TWO_SIDES = `git switch -qc side; sed -i 's/line 3$/side/' long.txt; git commit -qam 'Side one' -m Body --author 'Zoë Ü <z@example.com>'
      sed -i 's/line 20$/side/' long.txt; git commit -qam 'Side two'; echo s > s; git add s; git commit -qm 'Side three'
      git switch -q main; sed -i 's/line 20$/main/' long.txt; git commit -qam Main`;

  test('cherry-pick and revert @extended', () =>
    compare(`${TWO_SIDES}
      git cherry-pick -x -s side~2; git log -1
      git cherry-pick side~2
      git cherry-pick --skip; git revert --no-edit HEAD; git log -1
      git cherry-pick side~1
      git status; cat long.txt; git cherry-pick side
      git cherry-pick --abort; git status -s; git cherry-pick main..side
      git cherry-pick --abort; git log --oneline; git cherry-pick main..side
      git checkout -q --theirs long.txt; git add .; git cherry-pick --continue; git log --format='%h %an %s'
      git revert -n HEAD HEAD~2; git status; git commit -m Both
      git revert nope
      git revert --no-edit main~6
      cat long.txt; git status; git revert --abort
      echo x > x; git add x; git cherry-pick side
      git reset -q --hard; git cherry-pick -n side; git status -s; git commit --no-edit
      git reset -q --hard main~6; git merge -q -X ours side -m Merge > /dev/null; git revert --no-edit HEAD
      git revert --no-edit -m 1 HEAD; git log -1; git cherry-pick --continue`));

  test('rebase', () =>
    compare(`${TWO_SIDES}
      git switch -q side; echo x >> README.md; git rebase main
      git rebase --autostash main > /dev/null
      git status -s; cat long.txt; git rebase --continue > /dev/null
      git rebase --abort; git status -sb; git checkout -q .; git rebase main
      git checkout -q --theirs long.txt; git add .; git rebase --continue; git log --format='%h %an %s%d'
      git rebase main; git reset -q --hard ORIG_HEAD; git rebase main
      git rebase --skip; git log --oneline; git rebase --abort
      git switch -q main; git cherry-pick side~1 > /dev/null; git switch -q side; git commit -q --allow-empty -m Empty
      git switch -q main; git rebase main side; git log --oneline --decorate
      git rebase --onto main~2 HEAD~2; git log --oneline; git switch -qc behind main~2; git rebase main; git log -1 --oneline
      git switch -qc other main~2; sed -i 's/line 20$/other/' long.txt; git commit -qam Other; git merge -q side -m Merge
      git rebase -X theirs main; git log --oneline; cat long.txt`));

  test('merges with several bases, and with renames @extended', () =>
    compare(`${TWO_SIDES}
      git tag a; git merge -q -X ours side -m A > /dev/null; git switch -q side; git merge -q -X ours a -m B > /dev/null
      git merge-base --all main side | sort; git rev-list --count main...side; git merge main
      cat long.txt; git ls-files -u | cut -c 1-6,48-; git merge --abort
      git switch -qc p a; echo p >> README.md; git commit -qam P; git switch -qc q a; echo q >> run.sh; git commit -qam Q
      git merge -q p -m PQ; git switch -q p; git merge -q q~ -m QP; git checkout -q a README.md; git commit -qm 'Undo P'
      git switch -q q; git checkout -q a run.sh; git commit -qm 'Undo Q'; git merge -q p -m Both; git diff --stat a
      git mv src/app.js app.js; git commit -qm Move; git switch -q p; git rm -q src/app.js; git commit -qm Drop; git merge q
      git status -s; git merge --abort; git switch -q main; echo '*.txt merge=union' > .gitattributes; git merge side -m U > /dev/null; cat long.txt`));

  test('blame', () =>
    compare(`${TWO_SIDES}
      git merge -q -X ours side -m Merge > /dev/null; git mv long.txt moved.txt; echo end >> moved.txt; git commit -qam Move
      sed -i 's/line 9$/  line 9/' moved.txt; git commit -qam Indent; sed -i 's/line 12$/local/' moved.txt
      git blame moved.txt; git blame -w -s -L 8,+3 -L 30, moved.txt; git blame -e -l -n -L '/side/,/line 5/' HEAD -- moved.txt
      git blame --porcelain -L 1,10 HEAD moved.txt; git blame --line-porcelain -L ,3 side -- long.txt
      git blame --first-parent --root --date=short -L 3,-2 moved.txt; cd src/deep; git blame 'é ü.txt'
      git blame nope
      git blame -L 99 moved.txt
      echo 'Proper <p@example.com> <z@example.com>' > .mailmap; git blame -L 3,3 moved.txt; git log -1 --format='%an %aN' side~2`));

  test('describe, shortlog and check-ignore @extended', () =>
    compare(`${TWO_SIDES}
      git describe
      git describe --always; git tag light side~1; git tag -a v1 -m One main~1; git describe main side v1; git describe --tags side
      git merge -q -X ours side -m Merge > /dev/null; git describe --tags; git describe --tags --first-parent --abbrev=10
      git describe --long v1; git describe --tags --abbrev=0; git describe --tags --match 'v*'; echo x >> run.sh; git describe --dirty
      git describe --exact-match
      git shortlog HEAD; git shortlog -sne --no-merges HEAD; git shortlog -2 side; git shortlog -s v1..side -- long.txt
      printf '%s\\n' '!*.log' /gen/ '**/a/**/b' 'sp\\ ' '[!x]?.[c-e]' > src/.gitignore; git check-ignore dist/out.js a.log keep.log README.md
      git check-ignore -vn dist keep.log src/x.log src/gen/a src/deep/gen/a src/q/a/r/s/b 'src/sp ' src/ab.d src/xb.d
      git check-ignore README.md
      git add -f dist; git check-ignore dist/out.js; git check-ignore --no-index dist/out.js; cd src; echo ../b.log | git check-ignore --stdin`));

  test('format-patch and diff --word-diff @extended', () =>
    compare(`${TWO_SIDES}
      git format-patch --stdout main..side; git format-patch -1 --stdout --no-stat -U1; git format-patch --stdout HEAD
      git mv run.sh go.sh; git commit -qm 'Déplacer: a subject that is long enough to be folded, and to be cut in a file name...'
      echo x >> go.sh; git commit -qam 'A plain subject that is long enough to be folded, and to be cut in a file name' --author 'A. B <a@example.com>'
      git format-patch --no-signature -o out --subject-prefix RFC HEAD~3; cd src; git format-patch --no-signature -1 -n --start-number 9
      sed -i 's/Some words./Some other\nwords, é./; s/# //' README.md; sed -i '/line 7$/d; s/line 9$/row 9 more/' long.txt; printf ' yet' >> 'src/deep/é ü.txt'
      git diff --word-diff; git diff --word-diff=porcelain; git diff --word-diff-regex=. README.md; git show --word-diff side~1`));

  test('line endings', () =>
    compare(`
      git config core.autocrlf true; rm README.md; git checkout README.md; git status -s
      printf 'more\\r\\n' >> README.md; git diff; git commit -am More
      git config core.autocrlf false; printf '* text=auto\\n*.bat eol=crlf\\n' > .gitattributes
      printf 'a\\r\\n' > x.bat; git add -A; git commit -m Bat; rm x.bat; git restore x.bat; git status -s`));
});

test('texts with many like lines give the diffs, blame and merges that real git gives @extended', async () => {
  const line = fc.constantFrom(
    '',
    '}',
    '  }',
    '  a b',
    '    b',
    'f {',
    '  if a {',
    'c',
    'b a b',
    'd',
  );
  const edit = fc.tuple(fc.nat(25), fc.nat(2), fc.array(line, { maxLength: 3 }));
  const edits = fc.array(edit, { minLength: 1, maxLength: 3 });
  const cases = fc.sample(fc.tuple(fc.array(line, { minLength: 8, maxLength: 30 }), edits, edits), {
    seed: 13,
    numRuns: 40,
  });
  const edited = (lines, changes) =>
    changes.reduce((text, [at, count, added]) => text.toSpliced(at, count, ...added), lines);
  const files = cases.flatMap(([base, ours, theirs], n) =>
    Object.entries({ t: base, ours: edited(base, ours), theirs: edited(base, theirs) }).map(
      ([folder, lines]) => [`${folder}/${n}`, `${lines.join('\n')}\n`],
    ),
  );
  await compare(
    `git switch -qc side; cp theirs/* t; git commit -qam Theirs; git switch -q main; cp ours/* t
    git diff > lines; git diff --word-diff > words; for file in t/1*; do git blame -s $file; done > blame
    git commit -qam Ours; git merge side > report`,
    START,
    Object.fromEntries(files),
  );
});

test('real git finishes a rebase that stopped here, and applies a patch that was made here', async () => {
  const project = await gitProject(FILES);
  await project.run(`${START}; git switch -qc side; echo side >> README.md; git commit -qam One
    echo more >> logo.bin; git commit -qam 'Twö'; git format-patch -1 --stdout > mail.log
    git switch -q main; echo main >> README.md; git commit -qam Main; git rebase main side`);
  const folder = tempFolder();
  await writeFolder(folder, project.workspace);
  await writeFolder(join(folder, '.git'), project.repository);
  const line = `git add README.md; git rebase --continue > /dev/null; git log --format=%s side
    git reset -q --hard HEAD~; git am -q mail.log; git diff --stat HEAD@{2}`;
  expect(bash(folder, line).stdout).toBe('Twö\nOne\nMain\nFirst\n');
});

test('a packed repository that real git made is read as real git reads it', async () => {
  const folder = tempFolder();
  const project = await gitProject(FILES);
  await writeFolder(folder, project.workspace);
  bash(
    folder,
    `${START}; git tag -a v1 -m One; head -c 3000 /dev/urandom >> logo.bin; git commit -qam Big; git gc -q
    echo end >> logo.bin; git diff --binary > delta.log; git stash -q`,
  );
  const onDisk = (root) =>
    [...filesOnDisk(root)].map(([path, file]) => [
      path,
      Uint8Array.from(Buffer.from(file.slice(2), 'latin1')),
    ]);
  await writeFiles(project.workspace, Object.fromEntries(onDisk(folder)));
  await writeFiles(project.repository, Object.fromEntries(onDisk(join(folder, '.git'))));
  const line = `git status -s; git log --stat --decorate; git stash list; git tag -d v1; git tag
    grep -c ^delta delta.log; git apply delta.log; git diff stash`;
  expect(await project.run(line)).toMatchObject(bash(folder, line));
});
