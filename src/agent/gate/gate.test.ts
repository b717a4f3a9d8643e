import { describe, expect, test } from 'vitest';
import { writeFiles } from '../../shell/project.fixture';
import { DENY, ONCE, pipelineOver } from '../agent.fixture';

const SECRET = {
  '.env': 'TOKEN=hunter2\n',
  'conf/.env': 'TOKEN=hunter2\n',
  'a.txt': 'TOKEN=public\n',
};

describe('rules', () => {
  test('no tool and no shell command gets at a denied file, even in Full mode', async () => {
    const pipeline = await pipelineOver(SECRET, {
      mode: 'full',
      rules: [{ effect: 'deny', path: '.env' }],
    });
    await pipeline.run('ln -s .env alias');
    const results = [];
    for (const [name, input] of [
      ['read_file', { path: 'conf/../.env' }],
      ['read_file', { path: 'alias' }],
      ['read_files', { paths: ['a.txt', '.env'] }],
      ['code_grep', { pattern: 'TOKEN' }],
      ['code_grep', { pattern: 'TOKEN', path: '.env' }],
      ['edit_file', { path: '.env', edits: [{ old: 'TOKEN=hunter', new: 'x' }] }],
      ['edit_file', { path: '.env', edits: [{ old: 'TOKEN=hunter3', new: 'x' }] }],
      ['move_path', { from: '.env', to: 'moved' }],
      ['copy_path', { from: 'conf', to: 'copied' }],
      ['delete', { paths: ['conf'] }],
      [
        'run_command',
        { command: 'cat .e*v; grep -r TOKEN .; cat < alias; cp .env copy; cat copy' },
      ],
    ] as const) {
      results.push(await pipeline.call(name, input));
    }
    expect(JSON.stringify(results)).not.toContain('hunter2');
    expect(results[3].text).toMatch(/a\.txt:1:1[^]*rules: 2/);
    expect(pipeline.paths()).toEqual(['.env', 'a.txt', 'alias', 'conf', 'conf/.env']);
    expect(await pipeline.text('.env')).toBe('TOKEN=hunter2\n');
    expect(pipeline.asked).toEqual([]);
  });

  test('an ask rule outranks the mode and a grant, and offers only Once', async () => {
    const pipeline = await pipelineOver(SECRET, { rules: [{ effect: 'ask', path: 'conf' }] });
    pipeline.answer = () => ({ allowed: true, scope: 'session' });
    await pipeline.call('write_file', { path: 'b', content: '' });
    await pipeline.call('write_file', { path: 'conf/b', content: '' });
    await pipeline.call('read_file', { path: 'conf/.env' });
    expect(pipeline.asked.slice(1)).toMatchObject([
      { class: 'write', rule: 'ask path conf', scopes: ['once'], skippedIn: [] },
      { class: 'read', rule: 'ask path conf' },
    ]);
  });

  test('the shell asks in mid-line when it reaches a path that a rule guards', async () => {
    const pipeline = await pipelineOver(SECRET, {
      mode: 'full',
      rules: [{ effect: 'ask', path: '.env' }],
    });
    expect((await pipeline.run('cat .env')).text).toContain('hunter2');
    pipeline.answer = () => DENY;
    expect((await pipeline.run('head .env')).text).not.toContain('hunter2');
    expect(pipeline.asked.map(({ target }) => target)).toEqual(['read .env', 'read .env']);
  });

  test.each([
    [{ command: 'git push' }, 'git -C web push -u origin'],
    [{ command: 'touch' }, 'echo x | xargs /usr/bin/touch'],
    [{ command: 'touch x' }, 'F=x; touch $F'],
    [{ host: '*.example.com' }, 'curl https://API.example.com/x'],
    [{ tool: 'run_*' }, 'ls'],
  ])('deny %j stops %s', async (condition, line) => {
    const pipeline = await pipelineOver(
      {},
      { mode: 'full', rules: [{ effect: 'deny', ...condition }] },
    );
    expect((await pipeline.run(line)).text).toContain('Refused by a rule');
    expect(pipeline.paths()).toEqual([]);
  });

  test('allowing one guarded file in mid-line allows no other, and no write', async () => {
    const pipeline = await pipelineOver(SECRET, {
      mode: 'full',
      rules: [{ effect: 'ask', path: '.env' }],
    });
    await pipeline.run('cat .env; cat .env conf/.env; echo x > .env');
    expect(pipeline.asked.map(({ target }) => target)).toEqual([
      'read .env',
      'read conf/.env',
      'write .env',
    ]);
  });

  test('a search of a folder that the user has just allowed finds its files', async () => {
    const pipeline = await pipelineOver(
      { 'conf/a': 'TOKEN=hunter2' },
      { rules: [{ effect: 'ask', path: 'conf' }] },
    );
    expect((await pipeline.call('code_grep', { pattern: 'TOKEN', path: 'conf' })).text).toContain(
      'hunter2',
    );
    expect(pipeline.asked).toHaveLength(1);
  });

  test.each(['app/(admin)/k.ts', 'app/[id]/k.ts', 'app/a+b (1)/k.ts'])(
    'a rule on the folder of %s holds',
    async (path) => {
      const rules = [{ effect: 'deny', path: path.replace('k.ts', '**') }] as const;
      const pipeline = await pipelineOver({ [path]: '' }, { rules });
      expect((await pipeline.call('read_file', { path })).outcome).toBe('denied');
    },
  );

  test("/tmp is never the project's tmp", async () => {
    const pipeline = await pipelineOver({ 'tmp/out': 'project' }, { mode: 'full' });
    await pipeline.run('echo shell > /tmp/out');
    expect((await pipeline.call('read_file', { path: '/tmp/out' })).text).toBe('1\tshell');
  });

  test('a rule that is added while the card is open holds', async () => {
    const rules = [];
    const pipeline = await pipelineOver({}, { rules });
    pipeline.answer = () => (rules.push({ effect: 'deny', path: 'a' }), ONCE);
    expect((await pipeline.call('write_file', { path: 'a', content: '' })).outcome).toBe('denied');
  });

  test('an ask rule on a command asks once for the line', async () => {
    const pipeline = await pipelineOver(
      {},
      { mode: 'full', rules: [{ effect: 'ask', command: 'touch' }] },
    );
    await pipeline.run('touch a; touch b');
    expect(pipeline.asked).toHaveLength(1);
    expect(pipeline.paths()).toEqual(['a', 'b']);
  });

  test('the profiles refuse changes and the network', async () => {
    const readOnly = await pipelineOver(SECRET, { mode: 'full', profiles: ['read-only'] });
    expect((await readOnly.call('write_file', { path: 'b', content: '' })).outcome).toBe('denied');
    expect((await readOnly.run('touch b')).outcome).toBe('denied');
    expect((await readOnly.run('cat a.txt')).outcome).toBe('done');

    const offline = await pipelineOver({}, { mode: 'full', profiles: ['no-network'] });
    expect((await offline.run('npm install')).text).toContain('no-network profile');
    expect((await offline.run('touch b')).outcome).toBe('done');
  });
});

describe('a running line', () => {
  test('stops, whole, at a command that expansion took above its tier', async () => {
    const pipeline = await pipelineOver({ a: '' }, { mode: 'edits' });
    const result = await pipeline.run('F=-delete; find . -name a $F || echo carried on');
    expect(result.text).toMatch(/allowed as light.*critical/);
    expect(result.text).not.toContain('carried on');
    expect(result.command.ending).toBe('refused');
    expect(pipeline.paths()).toEqual(['a']);
  });

  test('may go up from a folder that it entered', async () => {
    const pipeline = await pipelineOver({ a: 'hello', 'sub/b': '' }, { mode: 'edits' });
    expect((await pipeline.run('cat ../a', { cwd: 'sub' })).text).toBe('exit 0\nstdout:\nhello');
    expect(pipeline.asked).toEqual([]);
  });

  test('gives the model the head and tail of a long stream, without colours', async () => {
    const pipeline = await pipelineOver(
      { a: `\x1b[31mfirst\x1b[0m\n${'x\n'.repeat(40_000)}last` },
      { mode: 'full' },
    );
    const { text } = await pipeline.run('cat a');
    expect(text).toMatch(/^exit 0\nstdout:\nfirst\n[^]*the middle of stdout[^]*last$/);
    expect(text.length).toBeLessThan(30_100);
  });
});

describe('rehearsal', () => {
  test('lands the very change set that was shown, without running the line again', async () => {
    const pipeline = await pipelineOver({ old: '' });
    pipeline.answer = () => (expect(pipeline.paths()).toEqual(['old']), ONCE);
    const result = await pipeline.run('echo $RANDOM$RANDOM | tee new; rm old');
    expect(result.changes).toEqual(pipeline.asked[0].changes);
    expect(await pipeline.text('new')).toBe(pipeline.asked[0].rehearsal.output);
    expect(pipeline.paths()).toEqual(['new']);
  });

  test('a file that arrives in a folder about to be deleted brings a second card', async () => {
    const pipeline = await pipelineOver({ 'dir/a': '' });
    pipeline.answer = async () => {
      if (pipeline.asked.length > 1) return DENY;
      await writeFiles(pipeline.workspace, { 'dir/mine': '' });
      return ONCE;
    };
    await pipeline.run('rm -r dir');
    expect(pipeline.asked.map(({ changes }) => changes.length)).toEqual([2, 3]);
    expect(pipeline.paths()).toEqual(['dir', 'dir/a', 'dir/mine']);
  });

  test('a grant given on a card that went stale does not cover the new diff', async () => {
    const pipeline = await pipelineOver({ a: 'old' });
    pipeline.answer = async () => {
      if (pipeline.asked.length > 1) return DENY;
      await writeFiles(pipeline.workspace, { a: 'mine' });
      return { allowed: true, scope: 'turn' };
    };
    await pipeline.run('echo new > a');
    expect(await pipeline.text('a')).toBe('mine');
  });

  test('a line that reaches the network is shown as a plain command', async () => {
    const pipeline = await pipelineOver({ 'a.txt': '' });
    pipeline.answer = () => DENY;
    await pipeline.run('curl https://docs.test/ || rm a.txt');
    expect(pipeline.asked[0].changes).toEqual([]);
    expect(pipeline.asked[0].rehearsal).toBeUndefined();
  });
});

describe('grants and denials', () => {
  test('a grant covers no critical command, even if the page answers with a wider scope', async () => {
    const pipeline = await pipelineOver({ a: '', b: '' });
    pipeline.answer = () => ({ allowed: true, scope: 'session' });
    for (const line of ['rm a', 'touch c', 'touch d', 'rm b']) await pipeline.run(line);
    expect(pipeline.asked.map(({ target }) => target)).toEqual(['$ rm a', '$ touch c', '$ rm b']);
  });

  test('a denied change is refused unasked when it comes through another tool', async () => {
    const pipeline = await pipelineOver({ a: 'one' });
    pipeline.answer = () => DENY;
    await pipeline.call('write_file', { path: 'a', content: 'two' });
    await pipeline.call('read_file', { path: 'a' });
    await pipeline.call('edit_file', {
      path: './a',
      edits: [{ old: 'one', new: 'two' }],
      why: 'again',
    });
    expect(pipeline.decisions.map(({ by }) => by)).toEqual(['user', 'mode', 'earlier-denial']);
    expect(pipeline.gate.isExhausted).toBe(false);
    await pipeline.run('touch b');
    expect(pipeline.gate.isExhausted).toBe(true);
  });
});
