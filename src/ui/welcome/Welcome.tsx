import { Compass, Folder, FolderOpen, Plug, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAgent, useModel, usePage } from '../page/context';
import { ZipPicker } from './pickers';
import { OPENERS, SESSION_FILE, STARTERS } from '../projects/sources';
import './welcome.css';

/** The rest are in the project menu. */
const MAX_RECENT = 5;

export function Welcome(): ReactNode {
  const page = usePage();
  const { actions, view } = page;
  const projects = useAgent((agent) => agent.projects);
  const model = useModel();
  return (
    <section className="pane welcome" aria-label="Start">
      <div className="welcome-content">
        <h2>A coding agent in your browser tab</h2>
        <p className="welcome-promise">
          The diff you approve is what lands, and every change to your files can be undone.
        </p>
        <div className="offers">
          <Offer
            icon={FolderOpen}
            title="Open a project"
            text="Work on a copy, kept in this browser, or link a folder to work in it."
          >
            <ZipPicker className="primary" />
            {OPENERS.map(({ label, start }) => (
              <button key={label} className="button" onClick={() => start(page)}>
                {label}
              </button>
            ))}
            <div className="starters" role="group" aria-label="Starters">
              {STARTERS.map(({ icon: Icon, label, start }) => (
                <button key={label} className="button quiet small" onClick={() => start(page)}>
                  <Icon /> {label}
                </button>
              ))}
            </div>
          </Offer>
          <Offer
            icon={Plug}
            title="Connect a model"
            text={
              model
                ? `Set to ${model.name} at ${model.baseUrl}.`
                : 'A provider with your own key, or a model on your machine.'
            }
          >
            <button className="button" onClick={() => view.update({ settingsOpen: true })}>
              {model ? 'Change the model' : 'Connect a model'}
            </button>
          </Offer>
          <Offer
            icon={Compass}
            title="Take the tour"
            text="Fix a sample bug. It needs no key: the replies are scripted."
          >
            <button className="button" onClick={() => actions.createProject({ kind: 'tour' })}>
              Take the tour
            </button>
          </Offer>
        </div>
        <p className="hint welcome-aside">
          Did someone share their work?
          <button className="button quiet small" onClick={() => SESSION_FILE.start(page)}>
            {SESSION_FILE.label}
          </button>
        </p>
        {projects.length > 0 && (
          <nav aria-label="Recent projects" className="recent">
            <h3 className="hint">Recent projects</h3>
            {projects.slice(0, MAX_RECENT).map(({ id, name }) => (
              <button key={id} className="button quiet" onClick={() => actions.openProject(id)}>
                <Folder /> <span className="clipped">{name}</span>
              </button>
            ))}
          </nav>
        )}
      </div>
    </section>
  );
}

interface OfferProps {
  readonly icon: LucideIcon;
  readonly title: string;
  readonly text: string;
  readonly children: ReactNode;
}

function Offer({ icon: Icon, title, text, children }: OfferProps): ReactNode {
  return (
    <div className="offer">
      <Icon />
      <div>
        <h3>{title}</h3>
        <p>{text}</p>
        <div className="offer-actions">{children}</div>
      </div>
    </div>
  );
}
