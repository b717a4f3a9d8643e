// What the model was told that nobody wrote to it. Each row unfolds to the very words.
import { BookOpen, Compass, Eye, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EventOf } from '../../session/events';
import { Fold } from '../controls/Fold';
import { reveal } from '../page/wording';
import './notice.css';

const LOOKS: Record<EventOf<'notice'>['subject'], readonly [icon: LucideIcon, title: string]> = {
  sketch: [Compass, 'Gave the model a sketch of the project'],
  activity: [Eye, 'Told the model what happened meanwhile'],
  'written-call': [TriangleAlert, 'Told the model that a call written as text does not run'],
  'lost-changes': [TriangleAlert, 'Some of the dry run’s changes no longer fit, and were dropped'],
};

export function NoticeCard({ notice }: { readonly notice: EventOf<'notice'> }): ReactNode {
  const [icon, title] = LOOKS[notice.subject];
  return <Told icon={icon} title={title} text={notice.text} />;
}

export function InstructionsCard({
  instructions: { files },
}: {
  readonly instructions: EventOf<'instructions'>;
}): ReactNode {
  return (
    <div role="group" aria-label="Instructions">
      {files.map(({ path, text, withheld }, index) => (
        <Told
          key={index}
          icon={withheld ? TriangleAlert : BookOpen}
          title={`${withheld ? 'Did not load' : 'Loaded'} ${reveal(path)}`}
          text={text}
        />
      ))}
    </div>
  );
}

interface ToldProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly text: string;
}

function Told({ icon: Icon, title, text }: ToldProps): ReactNode {
  const row = (
    <>
      <Icon />
      <span className="clipped">{title}</span>
    </>
  );
  return (
    <div className="told">
      <Fold label={`${title}: show the text`} row={row}>
        {text && (
          <pre className="tool-text" tabIndex={0}>
            {text}
          </pre>
        )}
      </Fold>
    </div>
  );
}
