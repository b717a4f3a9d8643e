import type { Effect } from './effects';
import { effectsOfArgv, effectsOfLine } from './walk';

export interface CommandDescription {
  /** Every command that the line may run, without quotes. A wrapper precedes what it runs. */
  readonly commands: string[][];
  readonly hosts: string[];
  /** The names of the variables that it sets or reads. */
  readonly variables: string[];
  /** Whether it reaches the network, where Restore cannot undo it. */
  readonly irreversible: boolean;
}

export interface NetworkUse {
  /** Only those that the arguments name: `git push` and `npm install` name none. */
  readonly hosts: string[];
  readonly network: boolean;
}

/** What rules match a line against, and what the approval card says of it. */
export function describeCommand(line: string): CommandDescription {
  const effects = effectsOfLine(line, '');
  const { hosts, network } = networkUse(effects);
  const names = effects.flatMap((effect) => (effect.kind === 'variable' ? effect.name : []));
  return {
    commands: effects.flatMap((effect) => (effect.kind === 'command' ? [[...effect.argv]] : [])),
    hosts,
    variables: [...new Set(names)],
    irreversible: network,
  };
}

/** Whether one expanded command is known to use the network. */
export function describeArgv(argv: readonly string[]): NetworkUse {
  return networkUse(effectsOfArgv(argv, ''));
}

function networkUse(effects: readonly Effect[]): NetworkUse {
  const uses = effects.filter((effect) => effect.kind === 'network');
  return { hosts: [...new Set(uses.flatMap(({ hosts }) => hosts))], network: uses.length > 0 };
}
