import { module } from './program';

const PRELUDE = `
  import { DatabaseSync, backup } from 'node:sqlite'; import fs from 'node:fs';
  import { execFileSync, spawnSync } from 'node:child_process';
  const attempt = (run) => { try { console.log(run()) } catch (e) { console.log(e.name, e.code, e.errcode, e.message) } };
  const child = (code) => ['--no-warnings', '-e', "const db = new (require('node:sqlite').DatabaseSync)('a.db');" + code];
  const inChild = (code) => console.log(String(execFileSync(process.execPath, child('try {' + code + '} catch (e) { console.log(e.message) }'))));`;

export const sqlite = {
  'SQLite binds and reads each kind of value': module(`${PRELUDE}
    const db = new DatabaseSync(':memory:');
    db.exec('create table t (id integer primary key, v unique)');
    const insert = db.prepare('insert into t (v) values (?)');
    for (const v of [null, 1.5, 2n ** 40n, '\\ufeffé\\0😀', '', new Uint16Array([258]), new Uint8Array(), true, 2n ** 63n, 1.5]) attempt(() => insert.run(v));
    console.log(db.prepare('select v, typeof(v) from t').all(), db.prepare('select $a, ?').get({ a: 1 }, 2));
    const large = db.prepare('select 1 << 60');
    attempt(() => large.get()); large.setReadBigInts(true); attempt(() => [...large.iterate()]);
    attempt(() => db.exec('select "x"')); db.close(); attempt(() => large.get())`),

  'SQLite calls functions, aggregates and windows': module(`${PRELUDE}
    const db = new DatabaseSync(':memory:');
    db.function('twice', (x) => x * 2); db.function('fail', () => { throw new RangeError('mine') });
    db.aggregate('total', { start: 0, step: (sum, x) => sum + x, inverse: (sum, x) => sum - x });
    const rows = ' from (select 1 x union select 2 union select 4)';
    for (const what of ['twice(x)', 'total(x)', 'total(x) over (rows 1 preceding)', 'fail()', 'twice()'])
      attempt(() => db.prepare('select ' + what + rows).all())`),

  'SQLite records changes, and backs up to a file': module(`${PRELUDE}
    const [a, b] = [0, 1].map(() => new DatabaseSync(':memory:'));
    for (const db of [a, b]) db.exec('create table t (id integer primary key)');
    const session = a.createSession();
    a.exec('insert into t values (7)');
    console.log(b.applyChangeset(session.changeset()), b.applyChangeset(session.changeset()), await backup(b, 'a.db'));
    inChild("console.log(db.prepare('select * from t').all())")`),

  ...Object.fromEntries(
    ['delete', 'wal'].map((mode) => [
      `processes share a database whose journal mode is ${mode}`,
      module(`${PRELUDE}
        const db = new DatabaseSync('a.db');
        db.exec('pragma journal_mode = ${mode}; create table t (n); insert into t values (1)');
        inChild("db.exec('insert into t select n + 1 from t')");
        console.log(db.prepare('select n from t').all());
        spawnSync(process.execPath, child("db.exec('pragma cache_size = 1; begin; delete from t; insert into t values (zeroblob(3e5))'); process.kill(process.pid, 9)"));
        inChild("db.exec('insert into t values (3)')");
        db.close();
        inChild("console.log(db.prepare('select n from t').all(), db.prepare('pragma integrity_check').get()); db.close()");
        console.log(fs.readdirSync('.').filter((name) => name.startsWith('a.db')))`),
    ]),
  ),

  'a transaction locks out a writer in another process': module(`${PRELUDE}
    const db = new DatabaseSync('a.db');
    db.exec('create table t (n); begin immediate');
    inChild("db.exec('insert into t values (1)')");
    db.exec('commit');
    inChild("console.log(db.prepare('insert into t values (1)').run())")`),
};
