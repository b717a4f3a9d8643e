// Why a rule can match nothing. Such a rule is worse than none, since its author feels protected.
import type { Rule } from '../../settings/rules';
import { mayName } from '../mcp/names';
import { isLike } from './rules';

const COMMAND_TOOLS = ['run_command', 'check_errors'];
const HOST_TOOLS = [
  ...COMMAND_TOOLS,
  ...['web_fetch', 'web_search', 'browser', 'send_notification', 'send_email', 'generate_image'],
];

type Fault = readonly [sign: RegExp, why: string];

const PATH_FAULTS: readonly Fault[] = [
  [
    /^~\/|^[a-z]:[\\/]|^\/(?:home|Users)\/[^/]+\/|(?:^|\/)\.\.(?:\/|$)/i,
    'A path is relative to the project, and nothing outside it can be reached.',
  ],
  [/\\[\w.]/, 'Folders are separated by /, not by \\.'],
  [/^!/, 'A path cannot be negated with !. Name what the rule is to cover.'],
  [/^[^{]*, /, 'A rule takes one path. Add a rule for each, or write {a,b}.'],
  [/^(["']).*\1$/, 'Leave out the quotes.'],
  [/[^/]\/\.?\/[^/]/, 'No path has // or /./ in it.'],
];

const COMMAND_FAULTS: readonly Fault[] = [
  [
    /(?:^|\s)(?:\|\|?|&&?|\d?>>?|<)(?:\s|$)|;(?:\s|$)/,
    'A rule matches one program and its words, without pipes, redirections or a second command.',
  ],
  [/(?:^|\s)["']/, 'Words are matched after the shell has removed their quotes. Leave those out.'],
  [/^(?:\$\s|\w+=)/, 'A command starts with the name of its program.'],
  [/^\S+,\s/, 'A rule takes one command. Add a rule for each.'],
];

const HOST_FAULTS: readonly Fault[] = [
  [/[/@?#]|^[^[]*:|\]:/, 'A host is only a name, as in example.com: no https://, port or path.'],
  [/[\s,]/, 'A rule takes one host. Add a rule for each.'],
  [/^\./, 'For all the hosts of a domain, write *.example.com.'],
  [/[^\0-\x7f]/, 'A host is matched in its ASCII form, which starts with xn--.'],
];

/** What the way it is written tells. */
export function faultInRule({ path, command, host }: Rule): string | null {
  const faultIn = (text = '', faults: readonly Fault[]): string | undefined =>
    faults.find(([sign]) => sign.test(text.trim()))?.[1];
  return (
    faultIn(path, PATH_FAULTS) ??
    faultIn(command, COMMAND_FAULTS) ??
    faultIn(host, HOST_FAULTS) ??
    null
  );
}

export interface KnownTools {
  readonly builtIn: readonly string[];
  readonly custom: readonly string[];
  /** The names of MCP servers, whose tools may not have been listed yet. */
  readonly servers: readonly string[];
}

/** What the tools that there are now tell. */
export function faultInRuleTool(rule: Rule, known: KnownTools): string | null {
  const tool = rule.tool?.trim();
  if (!tool) return null;
  const matches = (name: string): boolean => isLike(name, tool);
  const mayBeServers = known.servers.some((server) => mayName(server, tool));
  if (mayBeServers || known.custom.some(matches)) return null;

  if (!known.builtIn.some(matches)) {
    return `No tool is named ${tool}. The Tools section has their names, and an MCP tool’s is mcp__server__tool.`;
  }
  if (rule.command?.trim() && !COMMAND_TOOLS.some(matches)) return `${tool} runs no command.`;
  if (rule.host?.trim() && !HOST_TOOLS.some(matches)) return `${tool} reaches no host.`;
  return null;
}
