import { expect, run, say, test } from '../support/app';

/** Opens a terminal. `enter` types a line at a fresh prompt. */
async function openTerminal(page) {
  await page.getByRole('button', { name: 'New terminal' }).click();
  const screen = page.getByRole('tabpanel', { name: 'Terminal 1' });
  const atPrompt = () => expect(screen).toHaveText(/\$\s*$/, { useInnerText: true });
  async function enter(line) {
    await atPrompt();
    await page.keyboard.type(`${line}\n`);
  }
  await atPrompt();
  return { screen, enter, atPrompt };
}

test('a terminal has a lasting folder, completion, history and line editing, and is not gated', async ({
  app,
  page,
}) => {
  await app.open({ 'source/notes.txt': 'first\n', 'b.txt': '' });
  const { screen, enter, atPrompt } = await openTerminal(page);
  await enter('cd sou\t');
  await expect(screen).toContainText('/project/source $');
  await enter('echo second >> no\t');
  await expect(screen).toContainText('>> notes.txt');

  await atPrompt();
  for (const key of ['ArrowUp', 'Home', 'Alt+f', 'Alt+f', 'Alt+Backspace'])
    await page.keyboard.press(key);
  const long = '長い'.repeat(40);
  await page.keyboard.insertText(long);
  await page.keyboard.type('x');
  for (const key of ['Backspace', 'Enter']) await page.keyboard.press(key);
  await atPrompt();
  expect((await screen.innerText()).replaceAll('\n', '')).toContain(`$ echo ${long} >> notes.txt`);
  expect((await screen.innerText()).match(/echo/g)).toHaveLength(2);
  expect((await app.files())['source/notes.txt']).toBe(`first\nsecond\n${long}\n`);
});

test('Ctrl-C ends a flood, and a program reads what is typed @extended', async ({ app, page }) => {
  const greeter =
    "process.stdout.write('Name? '); process.stdin.on('data', (name) => console.log(`Hello ${name}`));";
  await app.open({ 'greet.js': greeter, 'flood.js': "for (;;) console.log('flood'.repeat(10));" });
  const { screen, enter, atPrompt } = await openTerminal(page);
  await enter('node flood.js');
  await expect(screen).toContainText('floodflood');
  await page.keyboard.press('Control+c');

  await enter('node greet.js');
  await expect(screen).toContainText('Name?');
  await page.keyboard.type('Lark\n');
  await expect(screen).toContainText(/Name\? Lark.*Hello Lark/);
  await page.keyboard.press('Control+d');
  await atPrompt();
});

test('a program has a TTY with a size, raw keys and SIGINT, through npm too @extended', async ({
  app,
  page,
}) => {
  await app.open({
    'package.json': JSON.stringify({ scripts: { keys: 'node keys.js' } }),
    'streams.js':
      "console.error('ttys', [0, 1, 2].map((fd) => +require('tty').isatty(fd)).join(''))",
    'keys.js': `
      const { stdin, stdout } = process;
      process.on('SIGINT', () => setTimeout(() => { console.log('tidied'); process.exit() }, 50));
      stdout.on('resize', () => console.log('narrower', stdout.columns < columns));
      const { columns } = stdout;
      stdin.setRawMode(true).on('data', (key) => {
        console.log('key', key.toString('hex'));
        if (key[0] === 3) stdin.setRawMode(false) && console.log('cooked');
      });
      console.log('listening');`,
    'deaf.js': "process.on('SIGINT', () => {}); console.log('deaf'); for (;;);",
  });
  const { screen, enter, atPrompt } = await openTerminal(page);
  await enter('node streams.js; echo | node streams.js > /dev/null; node streams.js < /dev/null');
  await expect(screen).toContainText(/ttys 111.*ttys 001.*ttys 011/);

  await enter('npm run -s keys && echo went$((1))on');
  await expect(screen).toContainText('listening');
  await page.keyboard.press('ArrowUp');
  await expect(screen).toContainText('key 1b5b41');
  await page.setViewportSize({ width: 1200, height: 900 });
  await expect(screen).toContainText('narrower true');
  await page.keyboard.press('Control+c');
  await expect(screen).toContainText(/key 03.*cooked/);
  await page.keyboard.press('Control+c');
  await expect(screen).toContainText(/tidied.*went1on/);

  await enter('node deaf.js; echo went$((2))on');
  await expect(screen).toContainText(/went\$\(\(2\)\)on\s*deaf/);
  for (let press = 0; press < 2; press++) await page.keyboard.press('Control+c');
  await expect(screen).toContainText('once more');
  await page.keyboard.press('Control+c');
  await atPrompt();
  await expect(screen).toContainText('130 $');
  await expect(screen).not.toContainText('went2on');
});

test('a terminal that loads slowly does not take the keys from the message box @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await page.route('**/assets/user-terminal-*.js', async (route) => {
    await app.message.focus();
    await route.continue();
  });
  await app.button('New terminal').click();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('/project $');
  await expect(app.message).toBeFocused();
});

test('a job is listed until it is ended, and its report wakes the model @extended', async ({
  app,
  page,
}) => {
  await app.open({ 'a.txt': 'a\n' });
  await app.setMode('Full');
  await app.send(
    'Serve',
    run('echo ready$((1+1)); sleep 500', { background: true }),
    say('It is up.'),
  );
  const jobs = page.getByRole('list', { name: 'Jobs' });
  await expect(jobs).toContainText('sleep 500');
  await expect(app.transcript.getByRole('group', { name: 'Job report' })).toContainText(
    'went quiet',
  );
  await expect(app.transcript).toContainText('It is up.');

  await app.button('Show log').click();
  await expect(page.getByRole('tabpanel', { name: 'Terminal 1' })).toContainText('ready2');
  await jobs.getByRole('button', { name: 'End job' }).click();
  await expect(jobs).toBeHidden();
});

test('lines typed while a program runs wait for the next prompt @extended', async ({
  app,
  page,
}) => {
  await app.open(
    {
      'package.json': JSON.stringify({ scripts: { wait: 'node wait.js' } }),
      'wait.js': `
        console.log('waiting');
        setInterval(() => require('fs').existsSync('go') && process.exit(), 20);`,
    },
    { config: { runtime: 'builtin' } },
  );
  const { screen, enter } = await openTerminal(page);
  await enter('npm run -s wait');
  await page.keyboard.type('echo first$((1))\n');
  await expect(screen).toContainText('waiting');
  await page.keyboard.type('echo second$((2))\necho third');
  await app.setMode('Full');
  await app.send('Go', run('touch go'), say('Done'));
  await expect(screen).toContainText(/first1\s*second2.*\$ echo third/);
});
