import type { TurnOptions } from '../../session/content/message';
import type { SubagentRole } from '../../session/events';
import type { SessionLog } from '../../session/log';
import type { Settings } from '../../settings/settings';
import type { Knowledge } from '../knowledge/knowledge';
import type { Model } from '../models/model';
import type { Task } from '../turn/subagents';
import type { Tool } from './tool';

/** What a tool can reach besides the project's files. */
export interface ToolSession {
  readonly log: SessionLog;
  readonly model: Model;
  readonly knowledge: Knowledge;
  /** The turn's Stop. */
  readonly signal: AbortSignal;
  /** Runs sub-agents under this call, and gives their reports. */
  readonly dispatch: (tasks: readonly Task[]) => Promise<string>;
}

/** What decides whether a tool is offered. It holds for a whole turn, so that requests stay alike. */
export interface Situation {
  readonly settings: Settings;
  readonly options: TurnOptions;
  readonly hasProject: boolean;
  readonly hasSkills: boolean;
  /** Absent for the main agent. */
  readonly role?: SubagentRole;
}

/** The tools that an agent can call. In Plan mode the gate refuses those that do more than read. */
export function toolsIn(situation: Situation, tools: readonly Tool[]): Tool[] {
  return tools.filter(
    (tool) =>
      (tool.scope === 'session' || situation.hasProject) &&
      (tool.class === 'read' || situation.role !== 'explore') &&
      (tool.isOffered?.(situation) ?? true),
  );
}
