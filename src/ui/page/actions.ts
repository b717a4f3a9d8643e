import { messageOf } from '../../base/errors';
import type { Amendment } from '../../fs/amend';
import { withoutMentions } from '../../session/content/mentions';
import type { PastedImage, TurnOptions } from '../../session/content/message';
import type { RestoreScope } from '../../session/events';
import type { ExportRequest } from '../../protocol/projects';
import type { Answer, Commands, ProjectSource } from '../../protocol/protocol';
import type { Documents } from '../editor/documents';
import { unsavedFiles } from '../projects/unsaved';
import { download } from './download';
import type { View } from './view';

/** What the user can do that involves the files. Each first saves what was typed in the editor. */
export class Actions {
  /** Why the last action failed. The next one makes that old news. */
  private lastProblem = '';

  constructor(
    private readonly commands: Commands,
    private readonly documents: Documents,
    private readonly view: View,
  ) {}

  createProject(source: ProjectSource): void {
    void this.attempt(() => this.importProject(source));
  }

  /** Rejects if it fails, for a caller that shows why itself. Gives `false` if it was cancelled. */
  async importProject(source: ProjectSource): Promise<boolean> {
    const skipped = await this.commands.createProject(source);
    if (!skipped) return false;
    this.view.update({ skipped });
    // Some browsers ask the user, so this waits until there is something to lose.
    if (source.kind !== 'tour' && 'storage' in navigator) void navigator.storage.persist();
    return true;
  }

  openProject(id: string, conversationId?: string): void {
    this.view.update({ skipped: [] });
    void this.attempt(() => this.commands.openProject(id, conversationId));
  }

  openFile(path: string): void {
    this.documents.open(path);
    this.view.update({ pane: 'editor', tab: null });
  }

  exportZip(withGit = false): Promise<void> {
    return this.export({ kind: 'project', withGit });
  }

  async export(request: ExportRequest): Promise<void> {
    await this.attempt(async () => {
      const unsaved = unsavedFiles(this.documents.state.open, (path) => this.openFile(path));
      const file = await this.commands.exportFile(request, unsaved);
      if (file) download(file);
    });
  }

  /** Resolves with whether the agent took the message. */
  async send(
    text: string,
    options: TurnOptions,
    images?: readonly PastedImage[],
    steers?: boolean,
  ): Promise<boolean> {
    this.view.update({ sending: true });
    const sent = await this.attempt(() => this.commands.send(text, options, images, steers));
    this.view.update({ sending: false });
    return sent;
  }

  /** Sends a message that a button has written. It may quote a model or the project. */
  ask(text: string): void {
    const { plan, dryRun } = this.view.state;
    this.view.update({ pane: 'conversation' });
    void this.send(withoutMentions(text), { plan, dryRun });
  }

  answer(requestId: string, answer: Answer): void {
    void this.attempt(() => this.commands.answer(requestId, answer));
  }

  settleProposal(
    eventId: string,
    apply: boolean,
    amendments?: readonly Amendment[],
  ): Promise<boolean> {
    return this.attempt(() => this.commands.settleProposal(eventId, apply, amendments));
  }

  restore(eventId: string, scope: RestoreScope): Promise<boolean> {
    return this.attempt(() => this.commands.restore(eventId, scope));
  }

  /** Resolves with whether it worked. If not, the page says why. */
  async attempt(work: () => Promise<unknown>): Promise<boolean> {
    this.view.dismiss(this.lastProblem);
    try {
      await this.documents.flush();
      await work();
      return true;
    } catch (error) {
      this.lastProblem = messageOf(error);
      this.view.report(error);
      return false;
    }
  }
}
