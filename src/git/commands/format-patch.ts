import { resolve } from 'pathe';
import { fromRaw, toBytes, toRawName } from '../bytes';
import { formatDate } from '../dates';
import { DIFF_OPTIONS, DiffView } from '../diff/render';
import { misuse } from '../errors';
import type { Git, Subcommand } from '../git';
import { changesBetween } from '../history/printer';
import { isRange, revisionsAndPaths } from '../history/revisions';
import { shownCommits } from '../history/select';
import { Given } from '../options';
import type { Commit } from '../store/objects';
import { bodyOf, subjectOf, titleOf, VERSION } from '../wording';

/** The date is always this one, by which programs know the format. */
const MAGIC_DATE = 'Mon Sep 17 00:00:00 2001';
const WIDTH = { plain: 78, encoded: 76 };
const NEEDS_ENCODING = /[^\0-\x7f]|=\?/;
/** What an encoded word may hold as it is. */
const PLAIN = { subject: /^[!-<>@-^`-~]$/, name: /^[a-zA-Z\d!*+/-]$/ };
const MIME = `MIME-Version: 1.0
Content-Type: text/plain; charset=UTF-8
Content-Transfer-Encoding: 8bit
`;

/** Of a file's name before `.patch`. */
const MAX_NAME_LENGTH = 57;
const MAIL_WIDTH = 72;

export const formatPatch: Subcommand = {
  options: `--stdout -o|--output-directory= --max-count= --root -n|--numbered -N|--no-numbered
    --start-number= --subject-prefix= --no-signature -p|--no-stat -U|--unified= --binary -q|--quiet`,
  async run(git, given) {
    if (given.has('--stdout') && given.has('--output-directory')) {
      throw misuse('--stdout and -o cannot be used together');
    }
    const { revisions, pathspec } = await revisionsAndPaths(git, given);
    const commits = await commitsFor(git, given, revisions);
    const table = given.has('--no-stat') ? [] : [`--stat=${MAIL_WIDTH}`, '--summary'];
    const forms = [...table, '--binary', `--unified=${given.number('--unified') ?? 3}`];
    const view = new DiffView(git, new Given(forms, DIFF_OPTIONS, 'git format-patch'));
    const signature = given.has('--no-signature') ? '' : `-- \n${VERSION}\n\n`;
    const first = given.number('--start-number') ?? 1;
    const last = String(first + commits.length - 1);
    const isNumbered =
      given.has('--numbered') || (commits.length > 1 && !given.has('--no-numbered'));

    for (const [index, commit] of commits.entries()) {
      const number = String(first + index);
      const count = isNumbered && `${number.padStart(last.length, '0')}/${last}`;
      const tag = [given.value('--subject-prefix') ?? 'PATCH', count].filter(Boolean).join(' ');
      const pairs = await changesBetween(git, commit.parent[0], commit.oid, pathspec.matches);
      const changes = await view.render(await view.select(pairs));
      const head = toRawName(mailHead(commit, tag && `[${tag}] `));
      const rule = table.length > 0 ? '---\n' : '\n';
      const mail = head + (changes && rule + changes) + signature;
      if (given.has('--stdout')) git.printRaw(index > 0 ? `\n${mail}` : mail);
      else await save(git, given, fileNameFor(commit, number), mail);
    }
  },
};

/** The oldest first. One revision alone means all that came since, unless a count is given. */
async function commitsFor(git: Git, given: Given, revisions: readonly string[]): Promise<Commit[]> {
  const count = given.number('--max-count');
  const [only = ''] = revisions;
  const isEnd = count !== undefined || given.has('--root');
  if (revisions.length === 0 && !isEnd) return [];
  const isSince = revisions.length === 1 && !isRange(only) && !isEnd;
  return shownCommits(git, [
    '--no-merges',
    '--reverse',
    ...(count === undefined ? [] : [`--max-count=${count}`]),
    ...(isSince ? [`${only}..HEAD`] : revisions),
    '--',
    ...given.words.slice(revisions.length),
  ]);
}

function fileNameFor(commit: Commit, number: string): string {
  const words = titleOf(commit)
    .replace(/[^\w.]+/g, '-')
    .replace(/\.{2,}/g, '.');
  const name = `${number.padStart(4, '0')}-${words.replace(/^-|[-.]+$/g, '')}`;
  return `${name.slice(0, MAX_NAME_LENGTH)}.patch`;
}

async function save(git: Git, given: Given, name: string, mail: string): Promise<void> {
  const path = (given.value('--output-directory')?.replace(/\/?$/, '/') ?? '') + name;
  await git.host.writeFile(resolve(git.host.cwd, path), fromRaw(mail));
  git.say(path);
}

// A commit's message as the head of an email, in the form that `git am` reads.

const [OPENING, CLOSING] = ['=?UTF-8?q?', '?='];

/** `tag` is as in `[PATCH 1/2] `. */
function mailHead({ oid, author, message }: Commit, tag: string): string {
  const [subject, { name, email }] = [subjectOf(message), author];
  const quoted = /[()<>[\]:;@,."\\]/.test(name) ? `"${name.replace(/["\\]/g, '\\$&')}"` : name;
  const isEncoded = NEEDS_ENCODING.test(name);
  const from = isEncoded ? encoded('From: ', name, PLAIN.name) : folded('From: ', quoted);
  const fits = `${lastLine(from)} <${email}>`.length <= WIDTH[isEncoded ? 'encoded' : 'plain'];
  const lines = [
    `From ${oid} ${MAGIC_DATE}`,
    `${from}${fits ? '' : '\n'} <${email}>`,
    `Date: ${formatDate(author, 'rfc')}`,
    NEEDS_ENCODING.test(subject)
      ? encoded(`Subject: ${tag}`, subject, PLAIN.subject)
      : folded(`Subject: ${tag}`, subject),
  ];
  return `${lines.join('\n')}\n${/[^\0-\x7f]/.test(message) ? MIME : ''}\n${bodyOf(message)}`;
}

const lastLine = (text: string): string => text.slice(text.lastIndexOf('\n') + 1);

/** A header that goes on in lines that start with a space. */
function folded(start: string, text: string): string {
  return text.split(' ').reduce((header, word, index) => {
    const gap = index === 0 ? '' : ' ';
    const fits = (lastLine(header) + gap + word).length <= WIDTH.plain;
    return header + (fits ? gap : '\n ') + word;
  }, start);
}

/** As RFC 2047 has it. A line never ends within a character. */
function encoded(start: string, text: string, plain: RegExp): string {
  let header = start + OPENING;
  for (const character of text) {
    const codes = Array.from(
      toBytes(character),
      (byte) => `=${byte.toString(16).padStart(2, '0')}`,
    );
    const written = plain.test(character) ? character : codes.join('').toUpperCase();
    const fits = (lastLine(header) + written + CLOSING).length <= WIDTH.encoded;
    header += fits ? written : `${CLOSING}\n ${OPENING}${written}`;
  }
  return header + CLOSING;
}
