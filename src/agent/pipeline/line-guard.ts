import type { LineGuard } from '../../shell/sandbox';
import { tierSchema, type Tier } from '../../settings/rules';
import { describeArgv } from '../gate/classify/describe';
import type { Question } from '../gate/gate';
import { guardedPaths } from '../gate/rules';
import { classifyArgv } from '../gate/tiers';
import { webForCurl } from '../web/curl';
import type { Surroundings } from './call';

/** What is done about something that a running line has reached and a rule may bear on. */
export type Enforce = (question: Question) => Promise<string | null>;

/** The most that a line may turn out to do. */
export interface Limits {
  readonly tier: Tier;
  readonly readOnly: boolean;
}

/** Holds a running line to the verdict that it was given, and to the rules. */
export function guardFor(
  line: Question,
  limits: Limits,
  { settings, gate }: Surroundings,
  enforce: Enforce,
): LineGuard {
  const about = (target: string, facts: Partial<Question>): Question => ({
    ...line,
    ...facts,
    targets: [target],
    identity: JSON.stringify([line.identity, target]),
    evidence: () => ({ target, warnings: ['A command that is already running has reached this.'] }),
  });

  return {
    readOnly: limits.readOnly,
    guardedPaths: guardedPaths(line.tool, settings(), true),
    web: webForCurl(settings, { line, gate }),

    async allow(argv, cwd, isInRecipe) {
      const { tier, reason } = classifyArgv(argv, cwd);
      // A recipe runs within the approval of `make`, as an npm script does. But git reaches remotes.
      const isRated = !isInRecipe || argv[0] === 'git';
      if (isRated && tierSchema.options.indexOf(tier) > tierSchema.options.indexOf(limits.tier)) {
        return `this line was allowed as ${limits.tier}, but after expansion it runs a ${tier} command. ${reason} Write that command out, so that it can be reviewed.`;
      }
      return enforce(about(`$ ${argv.join(' ')}`, { commands: [argv], ...describeArgv(argv) }));
    },

    allowPath: (path, access) => enforce(about(`${access} ${path}`, { paths: [path] })),
  };
}
