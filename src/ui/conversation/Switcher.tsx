import { Check, ChevronDown, MessageSquare, SquarePen, TextSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Activity } from '../../protocol/protocol';
import { IconButton } from '../controls/IconButton';
import { Menu, MenuItem } from '../controls/Menu';
import { CHORDS, withChord } from '../keys/chords';
import { useAgent, usePage } from '../page/context';
import './switcher.css';

export const UNTITLED = 'Untitled conversation';

/** The most pressing first. */
const ACTIVITIES: readonly Activity[] = ['asking', 'finished', 'running'];
const WORDS: Record<Activity, string> = {
  asking: 'needs an answer',
  finished: 'finished',
  running: 'running',
};

export function Switcher(): ReactNode {
  const { commands, navigation, view } = usePage();
  const conversations = useAgent((agent) => agent.conversations);
  const currentId = useAgent((agent) => agent.conversationId);
  const activity = useAgent((agent) => agent.activity);
  const title = conversations.find(({ id }) => id === currentId)?.title ?? '';
  const open = (id: string | null): void => void commands.openConversation(id).catch(view.report);
  return (
    <header className="pane-header">
      <Menu
        trigger={
          <button
            className="button quiet switcher"
            aria-label="Conversations"
            disabled={conversations.length === 0}
          >
            <span className="clipped">{title || UNTITLED}</span>
            <ChevronDown />
          </button>
        }
      >
        {conversations.map(({ id, title }) => (
          <MenuItem
            key={id}
            icon={id === currentId ? Check : MessageSquare}
            note={<ActivityNote activity={activity[id]} />}
            onSelect={() => open(id)}
          >
            {title || UNTITLED}
          </MenuItem>
        ))}
      </Menu>
      <span className="spacer" />
      <Elsewhere onOpen={open} />
      <IconButton
        icon={TextSearch}
        label="Find what was said"
        title={withChord('Search conversations', CHORDS.conversations)}
        onClick={() => navigation.update({ palette: '?' })}
      />
      <IconButton icon={SquarePen} label="New conversation" onClick={() => open(null)} />
    </header>
  );
}

function ActivityNote({ activity }: { readonly activity?: Activity }): ReactNode {
  if (!activity) return null;
  return (
    <span className="activity" data-activity={activity}>
      {WORDS[activity]}
    </span>
  );
}

/** Leads to the other conversation that most wants attention. */
function Elsewhere({ onOpen }: { readonly onOpen: (id: string) => void }): ReactNode {
  const conversations = useAgent((agent) => agent.conversations);
  const currentId = useAgent((agent) => agent.conversationId);
  const activity = useAgent((agent) => agent.activity);
  const others = conversations.filter(({ id }) => id !== currentId);
  const pressing = ACTIVITIES.find((kind) => others.some(({ id }) => activity[id] === kind));
  const alike = others.filter(({ id }) => activity[id] === pressing);
  const [first] = alike;
  return (
    <span aria-live="polite" className="elsewhere">
      {pressing && first && (
        <button className="button quiet small" title={first.title} onClick={() => onOpen(first.id)}>
          <span className="activity" data-activity={pressing}>
            {alike.length} {pressing === 'asking' ? 'waiting for you' : WORDS[pressing]}
          </span>
        </button>
      )}
    </span>
  );
}
