import type { Commands } from '../../protocol/protocol';

type Command = (...parameters: unknown[]) => unknown;

/** Commands that each wait, in order, for the agent that `wake` gives. */
export function onDemand(wake: () => Promise<Commands>): Commands {
  // The proxy answers for every name, which its empty target's type cannot say.
  return new Proxy({} as Commands, {
    get:
      (_, name): Command =>
      async (...parameters) =>
        (Reflect.get(await wake(), name) as Command)(...parameters),
  });
}
