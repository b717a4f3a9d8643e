import type { Database } from '../../store/database';
import { EMPTY_SNAPSHOT, type Snapshot } from '../../fs/snapshot';
import type { BodyOf } from '../../session/events';
import type { OutgoingMessage } from '../../session/content/message';
import type { Settings } from '../../settings/settings';
import { briefingOf, type Briefing, type Occasion } from '../context/prompt';
import { ProjectSecrets } from '../secrets/project-secrets';
import { pastMessages, type PastMessage } from './past-messages';
import { attachmentsOf } from './attachments';
import { Memory } from './memory';
import { Skills } from './skills';

export interface KnownProject {
  readonly main: Snapshot;
  readonly record: { readonly id: string };
}

/** All that reaches a model from outside its conversation. Each call reads afresh. */
export class Knowledge {
  readonly memory: Memory;
  readonly skills: Skills;
  readonly secrets: ProjectSecrets;
  private readonly files: Snapshot;

  constructor(
    private readonly database: Database,
    private readonly project: KnownProject | null,
    private readonly settings: () => Settings,
  ) {
    this.files = project?.main ?? EMPTY_SNAPSHOT;
    this.memory = new Memory(database, project?.record.id ?? null);
    this.secrets = new ProjectSecrets(this.files);
    this.skills = new Skills(database, this.files, settings);
  }

  async briefing(occasion: Occasion): Promise<Briefing> {
    const hasProject = this.project !== null;
    const { disabledTools = [] } = this.settings();
    const [skills, notes] = await Promise.all([
      hasProject && !disabledTools.includes('use_skill') ? this.skills.offered() : [],
      this.settings().memory ? this.memory.list() : null,
    ]);
    const { system, preface } = briefingOf({
      ...occasion,
      hasProject,
      skills,
      notes,
      disabledTools,
    });
    return { system: await this.secrets.hide(system), preface: this.secrets.mask(preface) };
  }

  /** A message for the log, with what its `/skill` and `@path`s stand for now. */
  async eventFor({ text, options, images }: OutgoingMessage): Promise<BodyOf<'user-message'>> {
    const files = await this.secrets.namesOnly(this.files);
    const found = await attachmentsOf(text, files, this.skills, this.settings());
    const attachments = found.map((each) => ({ ...each, text: this.secrets.mask(each.text) }));
    return {
      type: 'user-message',
      text: this.secrets.mask(text),
      ...options,
      ...(images.length > 0 && { images }),
      ...(attachments.length > 0 && { attachments }),
    };
  }

  async pastMessages(): Promise<PastMessage[]> {
    return this.project ? await pastMessages(this.database, this.project.record.id) : [];
  }
}
