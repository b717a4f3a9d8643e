import type { KnowledgeCommands } from '../../protocol/knowledge';
import { DEFAULT_CONTEXT_TOKENS } from '../../session/views/usage';
import type { Conversation } from '../conversations/conversation';
import { optimize } from '../../agent/knowledge/optimize';

export function knowledgeCommands(open: () => Conversation): KnowledgeCommands {
  let optimizing: AbortController | undefined;
  let aside: AbortController | undefined;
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

    async askAside(question) {
      aside?.abort();
      const { signal } = (aside = new AbortController());
      try {
        return await askAside(question, open(), signal);
      } catch (error) {
        if (signal.aborted) return null;
        throw error;
      }
    },
    cancelAside: () => Promise.resolve(aside?.abort()),
  };
}

async function askAside(
  question: string,
  conversation: Conversation,
  signal: AbortSignal,
): Promise<string> {
  const { log, scope } = conversation;
  const { answerAside } = await import('../../agent/context/aside');
  const { text, usage } = await answerAside({
    question: await scope.knowledge.secrets.hide(question),
    branch: log.branch(),
    model: await conversation.model(),
    contextTokens: scope.app.settings().model?.contextTokens ?? DEFAULT_CONTEXT_TOKENS,
    signal,
  });
  // A conversation is stored with its first message. The answer is worth having even if its cost is not kept.
  if (usage && log.events.length > 0) await log.append({ type: 'aside', usage }).catch(() => null);
  if (text.trim()) return text;
  throw new Error('The model sent no answer. Ask again.');
}
