import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyChanges } from '../fs/change-set';
import { lookup } from '../fs/tree';
import { writeFiles } from './project.fixture';
import { openProject } from './sandbox.fixture';

const FILES = { 'a.txt': 'one\ntwo\n', 'src/b.js': 'b\n', 'src/deep/c.js': 'c\n' };

describe('what is sent to the background', () => {
  test.each([
    ['for n in 1 2 3; do echo $n & done > f; wait; echo -; sort f', '-\n1\n2\n3\n', ''],
    ['{ echo a; echo b & wait; echo c; } > f; echo -; cat f', '-\na\nb\nc\n', ''],
    ['{ { echo a >&2; echo b; } & } &> f; wait; echo -; cat f', '-\na\nb\n', ''],
    ['exec 3> f 4>&2; echo a >&3 & echo b >&4 & wait; cat f', 'a\n', 'b\n'],
    ['{ echo a & } > /dev/null; { echo b >&2 & } 2> /dev/null; wait', '', ''],
    ['echo a & wait > /dev/null; { echo b & } >&2; wait', 'a\n', 'b\n'],
    ['{ for n in 1 2 3; do echo $n & done; } | sort -r; wait', '3\n2\n1\n', ''],
    ['x=$({ echo a; echo b >&2; } &); wait; echo "[$x]"', '[a]\n', 'b\n'],
    ['x=$(cat nope 2>&1 > /dev/null &); wait; echo "${x:0:4}"', 'cat:\n', ''],
    ['(seq 200000 & wait; echo end) | tail -n 2', '200000\nend\n', ''],
    ['(seq 200000 & wait) | wc -l', '200000\n', ''],
    ['(yes & wait $!; echo ended >&2) | head -n 1', 'y\n', 'ended\n'],
    ['kill $(sleep 100 > /dev/null & echo $!); echo $?', '0\n', ''],
    ['kill $({ sleep 100 | cat &> /dev/null & echo $!; }); echo $?', '0\n', ''],
    ['kill $({ sleep 100 > f 2>&1 & echo $!; } 2>&1); echo $?', '0\n', ''],
    ['for n in 1 2 2; do echo $n >> f & done; wait; sort f', '1\n2\n2\n', ''],
    [
      'for n in 1 2; do echo $n >> a.txt & done; echo 3 >> a.txt; wait; sort a.txt',
      '1\n2\n3\none\ntwo\n',
      '',
    ],
    ['for n in 1 2 2; do echo $n >> /tmp/f & done; wait; sort /tmp/f', '1\n2\n2\n', ''],
    ['echo a >> a.txt; echo b >> a.txt & wait; echo c > a.txt; sleep 0; cat a.txt', 'c\n', ''],
    ['timeout 0.2 sh -c "sleep 100 & wait" | cat; wait; echo over', 'over\n', ''],
    ['sh -c "exec > >(cat); sleep 100 & echo \\$! > f"; kill $(cat f); echo $?', '0\n', ''],
    ['exec > >(tr a b); echo a & wait', 'b\n', ''],
  ])('keeps the outputs that it was given: %s', async (line, stdout, stderr) => {
    const project = await openProject(FILES);
    expect(await project.run(line)).toMatchObject({ stdout, stderr, conflicts: [] });
  });

  test.each([
    ['sleep 100 & kill $!; wait $!; echo $?', '143\n'],
    ['sleep 100 & kill -9 %1; wait %1; echo $?', '137\n'],
    ['sleep 100 & kill -s hup $!; wait $!; echo $?', '129\n'],
    ['sleep 100 & kill -s USR1 $! || kill -s 0 $! && kill -SIGINT $!; wait $!; echo $?', '130\n'],
    ['true & (exit 3) & wait %1; wait %2; echo $?', '3\n'],
    ['true & wait; (exit 3) & wait %1; echo $?', '3\n'],
    ['sleep 100 & p=$!; (exit 3) & wait -n; echo $?; kill $p; wait; wait -n; echo $?', '3\n127\n'],
    ['sleep 100 & sleep 100 & ps -p $! | wc -l; pkill sleep; ps -p $! > f; echo $?', '2\n1\n'],
  ])('is signalled and waited for: %s', async (line, stdout) => {
    const project = await openProject(FILES);
    expect((await project.run(line)).stdout).toBe(stdout);
  });

  test('is not what %1 names in a later line with a job of its own', async () => {
    const project = await openProject(FILES);
    await project.run('sleep 100 &');
    expect((await project.run('true & wait; kill %1; jobs -p; kill %1 101')).stdout).toBe('101\n');
  });

  test('keeps its edit beside that of another job of its line', async () => {
    const project = await openProject({ f: '1\n2\n3\n' });
    const slow =
      'x=$(cat f); touch read; until [ -e done ]; do sleep 0.01; done; echo "${x/1/a}" > f';
    const quick = 'until [ -e read ]; do sleep 0.01; done; sed -i s/3/c/ f; touch done';
    await project.run(`{ ${slow}; } & { ${quick}; } & wait`);
    expect(await project.text('f')).toBe('a\n2\nc\n');
  });

  test('is seen to have written after a sleep', async () => {
    const project = await openProject(FILES);
    const running = project.run('touch asleep; sleep 1; cat a.txt');
    await expect.poll(() => project.paths(), { interval: 5 }).toContain('asleep');
    await writeFiles(project.workspace, { 'a.txt': 'later\n' });
    expect((await running).stdout).toBe('later\n');
  });
});

describe('output', () => {
  test.each([
    ['echo a; echo b >&2; echo c', 'a\nc\n', 'b\n'],
    ['echo a | tr a b', 'b\n', ''],
    ['echo a > f; cat f', 'a\n', ''],
    ['echo a > /dev/stderr', '', 'a\n'],
    ['cat nope 2>&1 | wc -l', '1\n', ''],
    ['cat nope |& wc -l', '1\n', ''],
    ['cat nope 2>/dev/null; echo $?', '1\n', ''],
    ['{ echo a; echo b >&2; } > f; wc -l < f', '1\n', 'b\n'],
    ['{ echo a; echo b >&2; } 2>&1 | wc -l', '2\n', ''],
    ['{ echo a; echo b; } > /tmp/f; cat /tmp/f', 'a\nb\n', ''],
    ['{ echo a; } >&2', '', 'a\n'],
    ['x=$(echo a); echo "[$x]"', '[a]\n', ''],
    ['f() { echo $1; }; f a; f b | tr b c', 'a\nc\n', ''],
    ['for i in 1 2; do echo $i; done | tac', '2\n1\n', ''],
    ['cat a.txt | while read x; do echo "<$x>"; done', '<one>\n<two>\n', ''],
    ['while read x; do echo "<$x>"; done < a.txt', '<one>\n<two>\n', ''],
    ["bash -c 'echo a' | tr a b; sh -c 'echo c'", 'b\nc\n', ''],
    ["echo a; eval 'echo b'; echo c", 'a\nb\nc\n', ''],
    ['exec 3>&1 > f; echo a; echo b >&3', 'b\n', ''],
    ['echo a; exit 0; echo b', 'a\n', ''],
    ['cat <<EOF\n  é $((1 + 1))\nEOF', '  é 2\n', ''],
    ['diff <(echo a) <(echo a) && echo same', 'same\n', ''],
    ['ls src/*.js; find . -name "c.*"', 'src/b.js\n./src/deep/c.js\n', ''],
    ['ls src | xargs -n1 echo', 'b.js\ndeep\n', ''],
    ['x="echo a"; $x b; f() { "$@"; }; set -u; f echo c', 'a b\nc\n', ''],
    ['ln -s src l; ln -s nope d; rm l d; ls', 'a.txt\nsrc\n', ''],
    ['cp -af src lib; cp -f a.txt lib; ls lib', 'a.txt\nb.js\ndeep\n', ''],
    ['sed -i.bak 1d a.txt; cat a.txt a.txt.bak', 'two\none\ntwo\n', ''],
    ["printf '\\xff\\303\\251\\\\xff' | base64; echo -ne '\\xff' | wc -c", '/8OpXHhmZg==\n1\n', ''],
    ['echo a | cat /dev/stdin | tee /dev/stderr', 'a\n', 'a\n'],
    ["bash -lc 'echo $1' _ a; sh -eo pipefail -c 'false | cat; echo b'; echo $?", 'a\n1\n', ''],
    ["echo 'echo $1; false; echo b' > s; sh -e s a; echo $?", 'a\n1\n', ''],
    ['(echo a | gzip; echo b | gzip; head -c 99 /dev/zero) | zcat', 'a\nb\n', ''],
    ['echo a > __proto__; touch 1; zip -q z __proto__ 1; unzip -Z1 z', '__proto__\n1\n', ''],
    [
      'gzip a.txt; gzip a.txt.gz; gunzip a.txt; ls',
      'a.txt\nsrc\n',
      'gzip: a.txt.gz already has .gz suffix -- unchanged\n',
    ],
    ['ln -s a.txt l; gzip l || ls', 'a.txt\nl\nsrc\n', 'gzip: l is a symlink -- ignored\n'],
    ['tar cf t a.txt; tar xf t -C src -C deep; ls src/deep', 'a.txt\nc.js\n', ''],
    ["echo a b | awk '{ print $+2, $!0 }'", 'b a\n', ''],
    ['echo a | less -FRX; less +G a.txt src/b.js', 'a\none\ntwo\nb\n', ''],
    ["printf '\\xff' | less | base64", '/w==\n', ''],
    ['less nope src/b.js', 'b\n', 'less: nope: No such file or directory\n'],
    ['nohup nice -n 5 echo a', 'a\n', ''],
    ['which node; command -v ruby || echo none', '/usr/bin/node\nnone\n', ''],
    ['f=$(mktemp); echo a > $f; cat $f', 'a\n', ''],
  ])('%s', async (line, stdout, stderr) => {
    const project = await openProject(FILES);
    expect(await project.run(line)).toMatchObject({ exitCode: 0, stdout, stderr });
  });

  test('a stop keeps what was printed and changed', async () => {
    const project = await openProject();
    const stop = new AbortController();
    const line = 'echo made > f; echo before; sleep 20; echo after';
    const result = await project.run(line, { signal: stop.signal }, () => stop.abort());
    expect(result).toMatchObject({ ending: 'stopped', exitCode: 130, stdout: 'before\n' });
    expect(await project.text('f')).toBe('made\n');
  });

  test('a timeout is told apart from a stop', async () => {
    const project = await openProject();
    const result = await project.run('sleep 20', { timeoutMs: 20 });
    expect(result).toMatchObject({ ending: 'timed-out', exitCode: 124 });
  });

  test('a flood loses its middle, and says so', async () => {
    const { stdout } = await (await openProject()).run('seq 90000');
    expect(stdout).toMatch(/^1\n2\n[^]*characters left out[^]*\n90000\n$/);
    expect(stdout.length).toBeLessThan(201_000);
  });

  test.each([
    ['git status', 128, /not a git repository/],
    ['if then', 2, /syntax error/],
    ['node -v', 1, /no runtime/],
    ['cd / && node -v', 1, /only in the project and in \/tmp/],
    ['echo a > /etc/motd', 1, /outside the project/],
    ['echo a > nope/f', 1, /no such file/i],
    ['mkdir node_modules', 1, /only npm writes/],
    ['mkdir .git', 1, /only git writes/],
    ['rm -rf /project', 1, /root cannot be/],
    ['curl http://example.invalid', 1, /only servers that run in the sandbox/],
  ])('%s fails with a reason', async (line, exitCode, reason) => {
    const result = await (await openProject(FILES)).run(line);
    expect(result.stderr).toMatch(reason);
    expect(result.exitCode).toBe(exitCode);
  });
});

describe('files', () => {
  test('changes are committed, with modes, symlinks and empty folders', async () => {
    const project = await openProject(FILES);
    await project.run('chmod +x a.txt; mv src lib; ln -s lib/b.js b; mkdir -p x/y; cp a.txt x');
    expect(project.paths().join(' ')).toBe(
      'a.txt b lib lib/b.js lib/deep lib/deep/c.js x x/a.txt x/y',
    );
    expect(lookup(project.workspace.tree, 'x/a.txt')).toMatchObject({ mode: 0o755 });
    expect(lookup(project.workspace.tree, 'b')).toEqual({ kind: 'symlink', target: 'lib/b.js' });
  });

  test('/tmp lasts from line to line, outside the tree', async () => {
    const project = await openProject();
    await project.run('mkdir /tmp/d; echo a > /tmp/d/f');
    expect((await project.run('cat /tmp/d/f')).stdout).toBe('a\n');
    expect(project.sandbox.readTemp('/tmp/d/f')).toEqual(new Uint8Array([97, 10]));
    expect(project.paths()).toEqual([]);
  });

  test('a file that changes in the tree meanwhile is kept, and the rest lands', async () => {
    const project = await openProject(FILES);
    const allow = async ([name]) => {
      if (name === 'ls') await writeFiles(project.workspace, { 'src/b.js': 'newer' });
      return null;
    };
    const result = await project.run('rm -r src a.txt; ls', { guard: { allow } });
    expect(result.conflicts).toEqual(['src/b.js']);
    expect(project.paths()).toEqual(['src', 'src/b.js']);
    expect(await project.text('src/b.js')).toBe('newer');
  });

  const COPIES = [
    'cp in out',
    'cat in > out',
    'cat < in > out',
    'cat in | cat > out',
    'cat in | tee out > /dev/null',
    '{ cat in; } > out',
    '(cat in) | cat >> out',
    'for f in in; do cat $f; done > out',
    "bash -c 'cat in' > out",
    'echo in | xargs cat > out',
    'head -c 9999 in > out',
    'base64 in | base64 -d > out',
    'gzip -c in | gunzip > out',
    'cp in /tmp/x; mv /tmp/x out',
  ];

  test.each(COPIES)('%s keeps every byte', async (line) => {
    const examples = [
      [0xef, 0xbb, 0xbf, 97],
      [0xc3, 0xa9, 0xff, 0],
      [0xc3, 0x83, 0xc2, 0xa9],
      [0xe9],
    ];
    await fc.assert(
      fc.asyncProperty(fc.uint8Array({ minLength: 1, maxLength: 300 }), async (bytes) => {
        const project = await openProject({ in: bytes });
        expect((await project.run(line)).stderr).toBe('');
        expect([...(await project.bytes('out'))]).toEqual([...bytes]);
      }),
      { numRuns: 8, examples: examples.map((bytes) => [new Uint8Array(bytes)]) },
    );
  });

  test.each(['sed -i s/a/b/ f', 'cat f | sed s/a/b/ > g; mv g f'])(
    '%s keeps a byte order mark, CRLF and Latin-1',
    async (line) => {
      for (const start of [[0xef, 0xbb, 0xbf], [0xe9]]) {
        const project = await openProject({ f: new Uint8Array([...start, 97, 13, 10]) });
        await project.run(line);
        expect([...(await project.bytes('f'))]).toEqual([...start, 98, 13, 10]);
      }
    },
  );
});

describe('the guard', () => {
  const refuseRm = async ([name]) => (name === 'rm' ? 'rm is refused.' : null);

  test('sees each command with its words expanded, and no builtin', async () => {
    const project = await openProject({ ...FILES, 'run.sh': '#!/bin/sh\nwc -l "$1"' });
    const seen = [];
    const allow = async (argv, cwd) => (seen.push(`${cwd}: ${argv.join('|')}`), null);
    await project.run('cd src; x=cat; $x *.js "a b"; cd ..; ./run.sh a.txt', { guard: { allow } });
    expect(seen).toEqual(['src: cat|b.js|a b', ': ./run.sh|a.txt', ': wc|-l|a.txt']);
  });

  test.each([
    'rm a.txt',
    '/bin/rm a.txt',
    'command rm a.txt',
    'env rm a.txt',
    'echo a.txt | xargs rm',
    'find . -name a.txt -exec rm {} +',
    "eval 'r''m a.txt'",
    "bash -c 'rm a.txt'",
    'echo $(rm a.txt)',
    'timeout 5 rm a.txt',
    "echo 'rm a.txt' > /tmp/s; . /tmp/s",
  ])('a refusal in %s ends the whole line', async (line) => {
    const project = await openProject(FILES);
    const before = project.paths();
    const result = await project.run(`${line} || touch x; touch y`, { guard: { allow: refuseRm } });
    expect(result).toMatchObject({ ending: 'refused', exitCode: 126, stderr: 'rm is refused.\n' });
    expect(project.paths()).toEqual(before);
  });

  test.each(['rm -f a.txt', 'echo > a.txt', 'sed -i s/o/0/ a.txt', 'mv src lib', 'chmod +x a.txt'])(
    'a read-only line cannot %s',
    async (line) => {
      const project = await openProject(FILES);
      const { tree } = project.workspace;
      const result = await project.run(line, { guard: { readOnly: true } });
      expect(result.stderr).toContain('allowed only to read');
      expect(result.exitCode).not.toBe(0);
      expect(project.workspace.tree).toBe(tree);
    },
  );

  test.each([
    ['read', 'cat src/deep/c.js'],
    ['read', 'cat < src/deep/../deep/c.js'],
    ['read', 'grep -r hidden .'],
    ['read', 'ln -s /project/src /tmp/l; cat /tmp/l/deep/c.js'],
    ['read', 'cp -r src lib'],
    ['read', 'mv src lib'],
    ['write', 'rm -rf src'],
    ['write', 'mv src lib'],
    ['write', 'mv a.txt src/deep/c.js'],
    ['write', 'ln -s /project/src/deep/c.js /tmp/l; echo > /tmp/l'],
  ])('a path that is guarded against a %s holds against %s', async (denied, line) => {
    const project = await openProject({ ...FILES, 'src/deep/c.js': 'hidden' });
    const { tree } = project.workspace;
    const allowPath = async (_, access) => (access === denied ? 'A rule says no.' : null);
    const result = await project.run(line, { guard: { guardedPaths: ['c.js'], allowPath } });
    expect(result.stderr).toContain('A rule says no.');
    expect(result.stdout).toBe('');
    expect(project.workspace.tree).toBe(tree);
  });
});

describe('a rehearsal', () => {
  async function rehearse(line: string, guard = {}) {
    const project = await openProject(FILES);
    const branch = project.workspace.fork();
    return {
      project,
      branch,
      result: await project.run(line, { branch, guard, isRehearsal: true }),
    };
  }

  test('gives the very changes that the line would make, and makes none', async () => {
    const line =
      "sed -i s/one/1/ a.txt; find src -name 'c.*' -delete; echo done > /tmp/x; cat /tmp/x";
    const { project, branch, result } = await rehearse(line);
    expect(project.workspace.journal).toHaveLength(1);
    expect(project.sandbox.readTemp('/tmp/x')).toBeNull();
    expect(result).toMatchObject({ ending: 'exited', stdout: 'done\n' });

    const before = project.workspace.tree;
    await project.run(line);
    expect(applyChanges(before, branch.diff().changes)).toEqual(project.workspace.tree);
    expect([...branch.diff().contents.values()]).toEqual([await project.bytes('a.txt')]);
  });

  test.each([
    'curl https://example.invalid || rm a.txt',
    'curl https://example.invalid & wait; rm a.txt',
  ])('of %s is given up', async (line) => {
    const web = () => Promise.reject(new Error('It got out.'));
    const { branch, result } = await rehearse(line, { web });
    expect(result).toMatchObject({ ending: 'refused', givenUp: 'It uses the network.' });
    expect(branch.diff().changes).toEqual([]);
  });

  test.each([
    ['close', ''],
    ['land', '101\nup\n'],
  ])("shows its job and the job's log only once it lands: %s", async (end, shown) => {
    const { project, branch } = await rehearse(
      '{ echo up; sleep 100; } & until [ -s /tmp/jobs/101.log ]; do sleep 0.01; done',
    );
    const look = async () => (await project.run('jobs -p; cat /tmp/jobs/*')).stdout;
    expect([await look(), project.sandbox.jobs.list()]).toEqual(['', []]);
    await project.sandbox.mount(branch)[end]();
    expect(await look()).toBe(shown);
    await project.sandbox.dispose();
  });
});
