import type { Commands } from '../../protocol/protocol';

/** What Settings can ask of an endpoint that is not saved yet. */
export function modelCommands(): Pick<Commands, 'listModels' | 'testModel' | 'cancelModelTest'> {
  let test: AbortController | undefined;
  return {
    listModels: async (settings) =>
      (await import('../../agent/models/catalogue')).listModels(settings),
    async testModel(settings) {
      test?.abort();
      const { signal } = (test = new AbortController());
      return (await import('../../agent/models/diagnose')).diagnose(settings, signal);
    },
    cancelModelTest: () => Promise.resolve(test?.abort()),
  };
}
