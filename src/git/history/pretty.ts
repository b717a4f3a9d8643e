// How `git log` and `git show` print a commit.
import { formatDate } from '../dates';
import { fatal } from '../errors';
import type { Git } from '../git';
import type { Given } from '../options';
import type { Commit, Person } from '../store/objects';
import { BRANCHES, shortName, TAGS } from '../store/refs';
import { abbreviate, type Oid } from '../version';
import { bodyOf, subjectOf } from '../wording';
import { readMailmap, type Mailmap } from './mailmap';

export const PRETTY_OPTIONS = `--oneline --pretty|--format=? --date= --abbrev-commit --decorate=?
  --no-decorate`;

const NAMED = ['oneline', 'short', 'medium', 'full', 'fuller'];
/** A placeholder, after the column that it is to fill, if it names one: `%<(20,trunc)%s`. */
const PLACEHOLDER =
  /(?:%([<>])\((\d{1,3})(,trunc)?\))?%(C\([^)]*\)|C(?:red|green|blue|reset)|x[\da-f]{2}|[ac].|.)/gs;
const DATE_STYLES: Readonly<Record<string, string>> = {
  D: 'rfc',
  i: 'iso',
  I: 'iso-strict',
  r: 'relative',
  s: 'short',
  t: 'unix',
};

export const addressOf = ({ name, email }: Person): string => `${name} <${email}>`;

export class Pretty {
  /** What goes between two commits. */
  readonly separator: string;
  /** Whether a blank line goes between a commit and its diff. */
  readonly isSpaced: boolean;
  private readonly style: string;
  private mailmap: Mailmap | undefined;
  private decorations: Map<Oid, string[]> | undefined;

  constructor(
    private readonly git: Git,
    private readonly given: Given,
  ) {
    this.style = given.value('--format') ?? (given.has('--oneline') ? 'oneline' : 'medium');
    const isNamed = NAMED.includes(this.style);
    if (!isNamed && !/%|^t?format:|^$/.test(this.style)) {
      throw fatal(`unsupported --pretty format: ${this.style}`);
    }
    given.choice('--decorate', ['short', 'no']);
    const isOneLine = this.style === 'oneline';
    this.separator = (isNamed && !isOneLine) || this.style.startsWith('format:') ? '\n' : '';
    this.isSpaced = !isOneLine && !/^(t?format:)?$/.test(this.style);
  }

  /** `side` is the mark of `--left-right`. */
  async format(commit: Commit, side?: string): Promise<string> {
    const { style, given } = this;
    const mailmap = (this.mailmap ??= await readMailmap(this.git));
    const mapped = {
      ...commit,
      author: mailmap(commit.author),
      committer: mailmap(commit.committer),
    };
    const isDecorated = given.has('--decorate') && given.value('--decorate') !== 'no';
    const names = isDecorated || /%d/i.test(style) ? await this.namesOf(commit.oid) : '';
    if (!NAMED.includes(style)) {
      const template = style.replace(/^t?format:/, '');
      const text = template.replace(PLACEHOLDER, (_, ...groups: (string | undefined)[]) => {
        const [align, width = 0, cuts, code = ''] = groups;
        const value = this.field(/^[ac][NE]$/.test(code) ? mapped : commit, code, names);
        const room = Number(width);
        if (cuts && value.length > room) return `${value.slice(0, Math.max(room - 2, 0))}..`;
        return align === '>' ? value.padStart(room) : value.padEnd(room);
      });
      return template === '' || style.startsWith('format:') ? text : `${text}\n`;
    }

    const oid = given.has('--oneline', '--abbrev-commit') ? abbreviate(commit.oid) : commit.oid;
    const id = side ? `${side} ${oid}` : oid;
    const title = names && !given.has('--no-decorate') ? `${id} (${names})` : id;
    if (style === 'oneline') return `${title} ${subjectOf(commit.message)}\n`;
    const merge =
      commit.parent.length > 1 ? `Merge: ${commit.parent.map(abbreviate).join(' ')}\n` : '';
    const message = style === 'short' ? subjectOf(commit.message) : commit.message.trimEnd();
    return `commit ${title}\n${merge}${this.people(mapped)}\n${message.replace(/^/gm, '    ')}\n`;
  }

  date(person: Person): string {
    return formatDate(person, this.given.value('--date'));
  }

  private people({ author, committer }: Commit): string {
    switch (this.style) {
      case 'short':
        return `Author: ${addressOf(author)}\n`;
      case 'full':
        return `Author: ${addressOf(author)}\nCommit: ${addressOf(committer)}\n`;
      case 'fuller':
        return `Author:     ${addressOf(author)}\nAuthorDate: ${this.date(author)}\nCommit:     ${addressOf(committer)}\nCommitDate: ${this.date(committer)}\n`;
      default:
        return `Author: ${addressOf(author)}\nDate:   ${this.date(author)}\n`;
    }
  }

  private field(commit: Commit, code: string, names: string): string {
    // Output is never a terminal's, so git too would leave colours out.
    if (code.startsWith('C')) return '';
    if (code.startsWith('x')) return String.fromCharCode(parseInt(code.slice(1), 16));
    const person = code.startsWith('a') ? commit.author : commit.committer;
    const dateStyle = /^[ac]/.test(code) && DATE_STYLES[code.slice(1)];
    if (dateStyle) return formatDate(person, dateStyle);

    const fields: Readonly<Record<string, string>> = {
      H: commit.oid,
      h: abbreviate(commit.oid),
      T: commit.tree,
      t: abbreviate(commit.tree),
      P: commit.parent.join(' '),
      p: commit.parent.map(abbreviate).join(' '),
      s: subjectOf(commit.message),
      b: bodyOf(commit.message),
      B: commit.message,
      D: names,
      d: names && ` (${names})`,
      n: '\n',
      '%': '%',
      an: person.name,
      ae: person.email,
      ad: this.date(person),
    };
    const value = fields[code.replace(/^[ac]./, (pair) => `a${pair.slice(1).toLowerCase()}`)];
    if (value === undefined) throw fatal(`unsupported placeholder '%${code}' in --format`);
    return value;
  }

  /** As in `HEAD -> main, tag: v1, origin/main`. */
  private async namesOf(oid: Oid): Promise<string> {
    const { refs, objects } = this.git;
    if (!this.decorations) {
      this.decorations = new Map();
      for (const { ref, oid: target } of refs.list('refs/')) {
        const tagged = ref.startsWith(TAGS) && (await objects.tag(target))?.object;
        const name = ref === 'refs/stash' ? ref : shortName(ref);
        const others = this.decorations.get(tagged || target) ?? [];
        if (ref === BRANCHES + (refs.branch ?? '')) continue;
        this.decorations.set(tagged || target, [
          ref.startsWith(TAGS) ? `tag: ${name}` : name,
          ...others,
        ]);
      }
    }
    const head = refs.branch ? `HEAD -> ${refs.branch}` : 'HEAD';
    return [...(oid === refs.head ? [head] : []), ...(this.decorations.get(oid) ?? [])].join(', ');
  }
}
