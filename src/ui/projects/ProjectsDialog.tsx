import { ChevronRight, MessageSquare, Pencil, Trash2 } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import type { ProjectDetails } from '../../protocol/projects';
import { NO_PROJECT } from '../../session/opened';
import { Alert } from '../controls/Alert';
import { Loading } from '../controls/Deferred';
import { IconButton } from '../controls/IconButton';
import { Modal } from '../controls/Modal';
import { UNTITLED } from '../conversation/Switcher';
import { forgetEditor } from '../editor/kept-editor';
import { useAgent, usePage } from '../page/context';
import { counted, formatSize } from '../page/wording';
import { NameField } from './NameField';

const DATES = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

/** Does something to the stored projects, and resolves with whether it worked. */
type Attempt = (work: () => Promise<void>) => Promise<boolean>;

export function ProjectsDialog(): ReactNode {
  const { commands, projects } = usePage();
  const [list, setList] = useState<readonly ProjectDetails[] | null>(null);
  const [problem, setProblem] = useState('');

  useEffect(() => {
    commands.describeProjects().then(setList, (error: unknown) => setProblem(messageOf(error)));
  }, [commands]);

  const attempt: Attempt = async (work) => {
    try {
      setProblem('');
      await work().finally(async () => setList(await commands.describeProjects()));
      return true;
    } catch (error) {
      setProblem(messageOf(error));
      return false;
    }
  };

  function close(): void {
    // Escape in a name's field is for that field.
    if (!document.activeElement?.matches('.name-field')) projects.update({ dialog: null });
  }

  return (
    <Modal title="Projects" onDismiss={close}>
      <div className="modal-body">
        {problem && <Alert>{problem}</Alert>}
        {!list && !problem && <Loading />}
        {list?.length === 0 && <p className="hint">No project is stored in this browser.</p>}
        {list && list.length > 0 && (
          <ul className="project-list">
            {list.map((project) => (
              <ProjectRow key={project.id} project={project} attempt={attempt} />
            ))}
          </ul>
        )}
      </div>
      <footer className="modal-footer">
        {list && <StorageUse after={list} />}
        <button className="button" onClick={() => projects.update({ dialog: null })}>
          Done
        </button>
      </footer>
    </Modal>
  );
}

interface RowProps {
  readonly project: ProjectDetails;
  readonly attempt: Attempt;
}

function ProjectRow({ project, attempt }: RowProps): ReactNode {
  const { actions, commands, projects } = usePage();
  const { id, name, size, changedAt, conversations } = project;
  const isOpen = useAgent((agent) => (agent.project?.id ?? NO_PROJECT) === id);
  const isLinked = useAgent((agent) => agent.projects.some((each) => each.id === id && each.disk));
  const isProject = id !== NO_PROJECT;
  const [isUnfolded, setIsUnfolded] = useState(isOpen || !isProject);
  const [isRenaming, setIsRenaming] = useState(false);

  function open(conversationId?: string): void {
    projects.update({ dialog: null });
    actions.openProject(id, conversationId);
  }

  async function deleteProject(): Promise<void> {
    const isSure = await projects.confirm({
      title: `Delete ${name}?`,
      text: `Its files, its history and ${counted(conversations.length, 'conversation')} are removed from this browser. This cannot be undone.${isLinked ? ' The folder on disk stays as it is.' : ''}`,
      action: 'Delete',
    });
    if (isSure && (await attempt(() => commands.deleteProject(id)))) {
      forgetEditor(id, localStorage);
    }
  }

  return (
    <li aria-label={name}>
      <div className="project-row">
        <IconButton
          icon={ChevronRight}
          label={`Conversations of ${name}`}
          aria-expanded={isUnfolded}
          disabled={conversations.length === 0}
          onClick={() => setIsUnfolded(!isUnfolded)}
        />
        <div className="project-facts">
          {isRenaming ? (
            <NameField
              label="Project name"
              initial={name}
              onSubmit={(written) => attempt(() => commands.renameProject(id, written))}
              onClose={() => setIsRenaming(false)}
            />
          ) : (
            <strong className="clipped">{name}</strong>
          )}
          <span className="hint clipped">
            {formatSize(size)} · {counted(conversations.length, 'conversation')} ·{' '}
            {DATES.format(changedAt)}
          </span>
        </div>
        {isOpen ? (
          <span className="tag">Open now</span>
        ) : (
          <button className="button small" aria-label={`Open ${name}`} onClick={() => open()}>
            Open
          </button>
        )}
        {isProject && (
          <>
            <IconButton
              icon={Pencil}
              label={`Rename ${name}`}
              onClick={() => setIsRenaming(true)}
            />
            <IconButton
              icon={Trash2}
              label={`Delete ${name}`}
              onClick={() => void deleteProject()}
            />
          </>
        )}
      </div>
      {isUnfolded && conversations.length > 0 && (
        <ul className="project-conversations">
          {conversations.map((conversation) => (
            <ConversationRow
              key={conversation.id}
              projectId={id}
              conversation={conversation}
              attempt={attempt}
              onOpen={() => open(conversation.id)}
            />
          ))}
        </ul>
      )}
    </li>
  );
}

interface ConversationProps {
  readonly projectId: string;
  readonly conversation: ProjectDetails['conversations'][number];
  readonly attempt: Attempt;
  readonly onOpen: () => void;
}

function ConversationRow({
  projectId,
  conversation,
  attempt,
  onOpen,
}: ConversationProps): ReactNode {
  const { commands, projects } = usePage();
  const [isRenaming, setIsRenaming] = useState(false);
  const { id } = conversation;
  const title = conversation.title || UNTITLED;

  async function remove(): Promise<void> {
    const isSure = await projects.confirm({
      title: 'Delete this conversation?',
      text: `"${title}" and its restore points are removed. The files stay as they are. This cannot be undone.`,
      action: 'Delete',
    });
    if (isSure) await attempt(() => commands.deleteConversation(projectId, id));
  }

  return (
    <li>
      {isRenaming ? (
        <NameField
          label="Conversation name"
          initial={title}
          onSubmit={(written) => attempt(() => commands.renameConversation(projectId, id, written))}
          onClose={() => setIsRenaming(false)}
        />
      ) : (
        <button className="button quiet" onClick={onOpen}>
          <MessageSquare />
          <span className="clipped">{title}</span>
        </button>
      )}
      <IconButton icon={Pencil} label={`Rename ${title}`} onClick={() => setIsRenaming(true)} />
      <IconButton icon={Trash2} label={`Delete ${title}`} onClick={() => void remove()} />
    </li>
  );
}

interface Use {
  readonly usage: number;
  readonly quota: number;
  readonly isPersistent: boolean;
}

async function measure(): Promise<Use> {
  const { usage = 0, quota = 0 } = await navigator.storage.estimate();
  return { usage, quota, isPersistent: await navigator.storage.persisted() };
}

/** What the browser says of this site's storage. It asks again whenever `after` changes. */
function StorageUse({ after }: { readonly after: unknown }): ReactNode {
  const [use, setUse] = useState<Use | null>(null);
  useEffect(() => {
    measure().then(setUse, () => setUse(null));
  }, [after]);
  if (!use) return null;
  return (
    <div className="storage-use">
      <p>
        <meter aria-label="Storage used" value={use.usage} max={use.quota} />
        {formatSize(use.usage)} of {formatSize(use.quota)} used
      </p>
      <p className="hint">
        {use.isPersistent
          ? 'This browser keeps your projects until you delete them.'
          : 'This browser may clear them when its disk runs low. Export what matters.'}
      </p>
    </div>
  );
}
