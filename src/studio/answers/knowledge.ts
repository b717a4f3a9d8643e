import type { KnowledgeCommands } from '../../protocol/knowledge';
import type { Model } from '../../agent/models/model';
import type { Knowledge } from '../../agent/knowledge/knowledge';
import { optimize } from '../../agent/knowledge/optimize';

export function knowledgeCommands(
  open: () => { readonly knowledge: Knowledge; readonly model: () => Promise<Model> },
): KnowledgeCommands {
  let optimizing: AbortController | undefined;
  return {
    listNotes: () => open().knowledge.memory.list(),
    changeNotes: (saved, deleted) => open().knowledge.memory.change(saved, deleted),

    listSkills: () => open().knowledge.skills.all(),
    importSkills: (files) => open().knowledge.skills.import(files),
    deleteSkill: (name) => open().knowledge.skills.delete(name),

    async optimizePrompt(prompt) {
      optimizing?.abort();
      const { signal } = (optimizing = new AbortController());
      try {
        return await optimize(prompt, await open().model(), signal);
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      }
    },
    cancelOptimizing: () => Promise.resolve(optimizing?.abort()),
  };
}
