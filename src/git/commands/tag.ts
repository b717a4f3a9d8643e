import { assertUnsigned } from '../checkout/support';
import { fatal, refusal } from '../errors';
import type { Git, Subcommand } from '../git';
import { formatRef, LISTING_FILTERS, LISTING_OPTIONS, listRefs } from '../history/listing';
import { resolveCommit } from '../history/revisions';
import type { Given } from '../options';
import { isValidName, shortName, TAGS } from '../store/refs';
import { abbreviate } from '../version';
import { messageFrom } from './commit';

export const tag: Subcommand = {
  options: `-a|--annotate -m|--message= -F|--file= -f|--force -d|--delete -n=? ${LISTING_OPTIONS}`,
  async run(git, given) {
    if (given.has('--delete')) {
      given.only('-d', '--delete');
      for (const name of given.words) {
        const oid = git.refs.get(TAGS + name);
        if (!oid) throw refusal(`tag '${name}' not found.`);
        git.refs.delete(TAGS + name);
        git.say(`Deleted tag '${name}' (was ${abbreviate(oid)})`);
      }
    } else if (given.words.length === 0 || given.has('-n', ...LISTING_FILTERS)) {
      given.only('--list', '-n', '--sort', '--format', ...LISTING_FILTERS);
      await list(git, given);
    } else {
      given.only('NAME', '--annotate', '--message', '--file', '--force');
      await create(git, given);
    }
  },
};

async function list(git: Git, given: Given): Promise<void> {
  const lines = given.number('-n') ?? (given.has('-n') ? 1 : 0);
  for (const listed of await listRefs(git, given, [TAGS])) {
    const note = listed.message.trimEnd().split('\n').slice(0, lines).join('\n    ');
    if (note) git.say(`${shortName(listed.ref).padEnd(15)} ${note}`);
    else git.say(formatRef(git, listed, given.value('--format') ?? '%(refname:short)'));
  }
}

async function create(git: Git, given: Given): Promise<void> {
  const [name = '', target = 'HEAD'] = given.atMost(2);
  if (!isValidName(name)) throw fatal(`'${name}' is not a valid tag name.`);
  const before = git.refs.get(TAGS + name);
  if (before && !given.has('--force')) throw fatal(`tag '${name}' already exists`);
  let { oid } = await resolveCommit(git, target);
  assertUnsigned(git.config, 'tag');
  if (given.has('--annotate', '--message', '--file')) {
    const [message, tagger] = [await messageFrom(git, given), await git.person('committer')];
    oid = await git.objects.writeTag({ object: oid, type: 'commit', tag: name, tagger, message });
  }
  git.refs.set(TAGS + name, oid);
  if (before && before !== oid) git.say(`Updated tag '${name}' (was ${abbreviate(before)})`);
}
