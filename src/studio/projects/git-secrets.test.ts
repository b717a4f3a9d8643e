import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { repositoryOf } from '../../fs/branch.fixture';
import { scriptedModel } from '../../agent/agent.fixture';
import { writeFiles } from '../../shell/project.fixture';
import { studioOver } from '../studio.fixture';

const CONFIG = `# Mine
[remote "origin"]
\turl = https://{me:HIDDEN@}git.example/a.git
\tpushurl = ssh://git@git.example/a.git
{\t# password = HIDDEN
}[url "https://{HIDDEN@}git.example/"]
\tinsteadOf = git@git.example:
[http "https://git.example/"]
{\textraheader = AUTHORIZATION: basic \\\n HIDDEN
}\tproxy = {me:HIDDEN@}proxy.example:8080
[credential]
{\thelper = "!f() { echo password=HIDDEN; }; f"
}\thelper = cache
[github]{ token = HIDDEN}
[sendemail]
{\tsmtpPass = HIDDEN
}[user]
\temail = me@mail.example
\tsigningkey = 3AA5C34371567BD2
[branch "token"]
\tremote = origin
`;
/** What is in braces is to go. */
const SECRET = /\{((?:[^{}]|\{[^{}]*\})*)\}/g;

async function exported(repository: Record<string, string>) {
  const page = await studioOver({ a: '' }, await scriptedModel());
  await writeFiles(repositoryOf(page.studio.open.project.main), repository);
  const zip = await page.commands.exportFile({ kind: 'project', withGit: true }, []);
  const files = Object.entries(unzipSync(new Uint8Array(await zip.arrayBuffer())));
  const texts = files.map(([path, bytes]) => [path, Buffer.from(bytes).toString()]);
  return { files: Object.fromEntries(texts), said: page.problems };
}

test('an export with .git has no credential and all else of the config, and says so', async () => {
  const config = CONFIG.replace(SECRET, '$1');
  const { files, said } = await exported({
    config,
    'modules/lib/config': config,
    'logs/HEAD': '0 1 Me <me@mail.example> 1 +0000\tpull https://HIDDEN@git.example/a.git\n',
    credentials: 'https://me:HIDDEN@git.example\n',
  });
  expect(JSON.stringify(files)).not.toContain('HIDDEN');
  expect(files['.git/config']).toBe(CONFIG.replace(SECRET, ''));
  expect(said).toEqual([expect.stringMatching(/credentials.*\.git\/config, /)]);
});

test('a config with none is exported as it is, without a word', async () => {
  const config = CONFIG.replace(SECRET, '').replaceAll('\n', '\r\n');
  expect(await exported({ config })).toMatchObject({ files: { '.git/config': config }, said: [] });
});
