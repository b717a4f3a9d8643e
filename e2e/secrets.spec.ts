import { call, expect, run, say, test } from './support/app';

const FILES = {
  '.env':
    '\ufeffDB_USER=postgres\r\nMAIL_PASSWORD=70413\r\nDB_URL=postgres://me:p%40ss%21x@db/app\r\n',
  'print.js': `const { MAIL_PASSWORD, DB_URL } = process.env;
    console.log(MAIL_PASSWORD, Number(MAIL_PASSWORD) + 1, decodeURIComponent(DB_URL));`,
};

test('a program gets the real values, and the model only those that the user lets it read', async ({
  app,
  model,
}) => {
  await app.open(FILES, { config: { runtime: 'builtin', verify: false } });
  await app.setMode('Full');
  const print = run('node --env-file=.env print.js');
  await app.send('Look', print, call('read_file', { path: '.env' }), say('I have the names.'));
  await expect(app.card).toContainText('.env holds secrets');
  await app.answer('Deny');
  await expect(app.transcript).toContainText('I have the names.');
  await app.idle();
  expect(model.results()).toEqual([
    expect.stringContaining('[masked:MAIL_PASSWORD] 70414 postgres://me:[masked:DB_URL]@db/app'),
    expect.stringContaining('.env sets: DB_USER, MAIL_PASSWORD, DB_URL.'),
  ]);
  expect(JSON.stringify(model.requests)).not.toMatch(/70413|p@ss|p%40ss/);

  await app.send('Go on', run('cat .env'), print, say('I have the values.'));
  await app.answer('Once');
  await expect(app.transcript).toContainText('I have the values.');
  expect(model.results().at(-1)).toContain('70413 70414 postgres://me:p@ss!x@db/app');
});
