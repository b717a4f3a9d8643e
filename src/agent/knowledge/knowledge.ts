import type { Database } from '../../store/database';
import { decodeText } from '../../fs/text';
import { EMPTY_SNAPSHOT, type Snapshot } from '../../fs/snapshot';
import type { BodyOf } from '../../session/events';
import type { OutgoingMessage, TurnOptions } from '../../session/content/message';
import type { Settings } from '../../settings/settings';
import { briefingOf, type Briefing, type Instructions } from '../context/prompt';
import { pastMessages, type PastMessage } from './archive';
import { attachmentsOf } from './attachments';
import { Memory } from './memory';
import { readable } from './readable';
import { Skills } from './skills';

/** The first that exists and says something is used. */
const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md'];

export interface KnownProject {
  readonly main: Snapshot;
  readonly record: { readonly id: string };
}

/** All that reaches a model from outside its conversation. It keeps nothing: each call reads afresh. */
export class Knowledge {
  readonly memory: Memory;
  readonly skills: Skills;
  private readonly files: Snapshot;

  constructor(
    private readonly database: Database,
    private readonly project: KnownProject | null,
    private readonly settings: () => Settings,
  ) {
    this.files = project?.main ?? EMPTY_SNAPSHOT;
    this.memory = new Memory(database, project?.record.id ?? null);
    this.skills = new Skills(database, this.files, settings);
  }

  async briefing(options: TurnOptions, missingServers: readonly string[] = []): Promise<Briefing> {
    const hasProject = this.project !== null;
    const { disabledTools = [] } = this.settings();
    const [instructions, skills, notes] = await Promise.all([
      this.instructions(),
      hasProject && !disabledTools.includes('use_skill') ? this.skills.offered() : [],
      this.settings().memory ? this.memory.list() : null,
    ]);
    return briefingOf({
      hasProject,
      options,
      instructions,
      skills,
      notes,
      disabledTools,
      missingServers,
    });
  }

  /** A message for the log, with what its `/skill` and `@path`s stand for now. */
  async eventFor({ text, options, images }: OutgoingMessage): Promise<BodyOf<'user-message'>> {
    const attachments = await attachmentsOf(text, this.files, this.skills, this.settings());
    return {
      type: 'user-message',
      text,
      ...options,
      ...(images.length > 0 && { images }),
      ...(attachments.length > 0 && { attachments }),
    };
  }

  async pastMessages(): Promise<PastMessage[]> {
    return this.project ? await pastMessages(this.database, this.project.record.id) : [];
  }

  private async instructions(): Promise<Instructions | null> {
    for (const path of INSTRUCTION_FILES) {
      const { node } = readable(this.files.tree, path, this.settings());
      if (node?.kind !== 'file') continue;
      const text = decodeText(await this.files.read(node.hash))?.text.replace(/\r\n?/g, '\n');
      if (text?.trim()) return { path, text: text.trimEnd() };
    }
    return null;
  }
}
