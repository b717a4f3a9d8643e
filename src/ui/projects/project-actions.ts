import { isWithin, joinPath } from '../../fs/paths';
import { lookup } from '../../fs/tree';
import type { FileOperation } from '../../protocol/projects';
import type { Commands, Picked } from '../../protocol/protocol';
import type { Documents } from '../editor/documents';
import type { Actions } from '../page/actions';
import type { AgentState } from '../page/agent-state';
import { Store } from '../page/store';
import type { View } from '../page/view';
import { counted, reveal } from '../page/wording';

/** Asked before going ahead, as when something is to be deleted or replaced. */
export interface Question {
  readonly title: string;
  readonly text: string;
  /** The name of the button that goes ahead. */
  readonly action: string;
  readonly isHarmless?: boolean;
}

interface State {
  readonly dialog: 'projects' | 'patch' | 'folder' | null;
  readonly question: (Question & { readonly answer: (isYes: boolean) => void }) | null;
  /** Set while a dropped folder is being listed. */
  readonly listing: AbortController | null;
}

/** What the user can do to projects and to the files in the open one. */
export class ProjectActions extends Store<State> {
  constructor(
    private readonly actions: Actions,
    private readonly agent: Store<AgentState>,
    private readonly commands: Commands,
    private readonly documents: Documents,
    private readonly view: View,
  ) {
    super({ dialog: null, question: null, listing: null });
  }

  confirm(question: Question): Promise<boolean> {
    return new Promise((resolve) => {
      const answer = (isYes: boolean): void => {
        this.update({ question: null });
        resolve(isYes);
      };
      this.update({ question: { ...question, answer } });
    });
  }

  /** Resolves with whether a revert may go ahead. In a linked folder, the user is asked. */
  async mayRevert(): Promise<boolean> {
    const folder = this.agent.state.project?.disk?.name;
    return (
      folder === undefined ||
      this.confirm({
        title: 'Revert on disk too?',
        text: `This changes the files in ${reveal(folder)}. You can undo it.`,
        action: 'Revert',
        isHarmless: true,
      })
    );
  }

  /** Resolves with whether it was done. The editor's tabs follow the files. */
  change(operation: FileOperation): Promise<boolean> {
    const { actions, commands, view } = this;
    return actions.attempt(async () => {
      const skipped = await commands.changeFiles(operation);
      if (skipped?.length) view.update({ skipped });
      if (operation.kind === 'move') await this.moveTabs(operation.path, operation.to);
      if (operation.kind === 'delete') await this.moveTabs(operation.path, null);
    });
  }

  /** Adds files from the user's disk to a folder, asking first if any would be replaced. */
  async add(folder: string, files: readonly Picked[]): Promise<boolean> {
    const { tree } = this.agent.state;
    const [first, ...others] = files
      .map(({ path }) => joinPath(folder, path))
      .filter((path) => lookup(tree, path)?.kind === 'file');
    const mayGoOn =
      first === undefined ||
      (await this.confirm({
        title: `Replace ${counted(others.length + 1, 'file')}?`,
        text: `The project already has ${reveal(first)}${others.length > 0 ? ` and ${counted(others.length, 'other')}` : ''}. You can undo this in Changes.`,
        action: 'Replace',
      }));
    return mayGoOn && this.change({ kind: 'add', path: folder, files });
  }

  private async moveTabs(from: string, to: string | null): Promise<void> {
    const { documents } = this;
    const { open, active } = documents.state;
    const moved = (path: string): string | null =>
      isWithin(path, from) ? to && to + path.slice(from.length) : path;
    for (const document of open.filter(({ path }) => isWithin(path, from))) {
      const path = moved(document.path);
      if (path) documents.open(path);
      await documents.close(document);
    }
    const shown = active && moved(active.path);
    if (shown) documents.open(shown);
  }
}
