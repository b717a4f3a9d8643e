// The Settings form's values, and how they become the user's choices.
import { ruleSchema, type Profile, type Rule } from '../../settings/rules';
import type { Preferences } from '../../settings/settings';
import { gitDraftOf, saveGitDraft, type GitDraft } from '../git/git-draft';
import { modelDraftOf, saveModel, type ModelDraft } from '../models/model-draft';
import type { KeptWeb } from '../web/web-choices';
import { saveWebDraft } from '../web/web-draft';
import { toolChoices, toolsDraftOf, type ToolsDraft } from '../tools/tools-draft';
import type { Choices } from './choices';
import { turnChoices, turnsDraftOf, type TurnsDraft } from './turns-draft';
import type { NoteEdits } from './note-edits';

export interface SettingsDraft {
  readonly model: ModelDraft;
  readonly theme: Preferences['theme'];
  readonly runtime: NonNullable<Preferences['runtime']>;
  readonly planLocation: NonNullable<Preferences['planLocation']>;
  readonly turns: TurnsDraft;
  readonly tools: ToolsDraft;
  readonly profiles: readonly Profile[];
  readonly rules: readonly Rule[];
  readonly git: GitDraft;
  readonly services: KeptWeb;
  readonly memory: boolean;
  readonly notes: NoteEdits;
}

export interface SectionProps {
  readonly draft: SettingsDraft;
  readonly onChange: (fields: Partial<SettingsDraft>) => void;
}

export const CONDITIONS = ['tool', 'path', 'command', 'host'] as const;

export function draftOf({ settings, state, host, git, services }: Choices): SettingsDraft {
  const { theme, runtime, profiles, rules } = state.preferences;
  return {
    model: modelDraftOf(settings.model, state.loggedInTo),
    theme,
    runtime: runtime ?? host.runtime ?? 'auto',
    planLocation: settings.planLocation,
    turns: turnsDraftOf(settings),
    tools: toolsDraftOf(settings),
    profiles,
    rules,
    git: gitDraftOf(git),
    services: services.kept,
    memory: settings.memory,
    notes: new Map(),
  };
}

/** A value that equals the host's default is not kept, so that it follows the host's changes. */
export function saveDraft(draft: SettingsDraft, choices: Choices): void {
  const { host } = choices;
  saveModel(draft.model, choices);
  saveGitDraft(draft.git, choices.git);
  saveWebDraft(draft.services, choices.services);
  choices.prefer({
    theme: draft.theme,
    memory: draft.memory,
    runtime: unless(draft.runtime, host.runtime ?? 'auto'),
    planLocation: unless(draft.planLocation, host.planLocation ?? 'project'),
    ...turnChoices(draft.turns, host),
    ...toolChoices(draft.tools, host),
    profiles: [...draft.profiles],
    rules: draft.rules.flatMap(withoutBlanks),
  });
}

function unless<Value>(value: Value, fallback: Value): Value | undefined {
  return value === fallback ? undefined : value;
}

/** The rule with only its filled conditions, or nothing if it has none. */
function withoutBlanks(rule: Rule): Rule[] {
  const filled = Object.entries(rule).filter(([, value]) => value.trim());
  const { data } = ruleSchema.safeParse(Object.fromEntries(filled));
  return data ? [data] : [];
}
