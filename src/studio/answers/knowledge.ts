import type { KnowledgeCommands } from '../../protocol/knowledge';
import type { Conversation } from '../conversations/conversation';
import { optimize } from '../../agent/knowledge/optimize';

export function knowledgeCommands(open: () => Conversation): KnowledgeCommands {
  let optimizing: AbortController | undefined;
  return {
    listNotes: () => open().scope.knowledge.memory.list(),
    changeNotes: (saved, deleted) => open().scope.knowledge.memory.change(saved, deleted),

    listSkills: () => open().scope.knowledge.skills.all(),
    importSkills: (files) => open().scope.knowledge.skills.import(files),
    deleteSkill: (name) => open().scope.knowledge.skills.delete(name),

    async optimizePrompt(prompt) {
      optimizing?.abort();
      const { signal } = (optimizing = new AbortController());
      try {
        const masked = await open().scope.knowledge.secrets.hide(prompt);
        return await optimize(masked, await open().model(), signal);
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      }
    },
    cancelOptimizing: () => Promise.resolve(optimizing?.abort()),
  };
}
