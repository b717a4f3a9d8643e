import { GitFork, Play } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { needsProxy } from '../../git/remote/address';
import type { SettingsStore } from '../../settings/store';
import type { Origin } from '../../store/catalog';
import type { ProjectSource } from '../../protocol/protocol';
import { Modal } from '../controls/Modal';
import { reveal } from '../page/wording';
import type { OpenReplay } from './open-replay';

const SHORT_COMMIT_LENGTH = 10;

/** A project to make from a session. */
export interface Fork {
  readonly source: ProjectSource;
  /** Whether its app is then started and shown. */
  readonly runs: boolean;
}

interface Props {
  readonly replay: OpenReplay;
  readonly onFork: (fork: Fork) => void;
}

export function ForkButtons({ replay, onFork }: Props): ReactNode {
  const { session, file, page, runHint } = replay;
  const [asking, setAsking] = useState<Pick<Fork, 'runs'> | null>(null);
  const fork = (runs: boolean, withClone: boolean): void =>
    onFork({ source: { kind: 'session', file, withClone }, runs });
  const press = (runs: boolean): void => (session.origin ? setAsking({ runs }) : fork(runs, false));
  return (
    <>
      <button
        className={runHint ? 'button' : 'button primary'}
        title="Copy the files and the conversation into this browser, and carry on"
        onClick={() => press(false)}
      >
        <GitFork /> Fork
      </button>
      {runHint && (
        <button className="button primary" title={runHint} onClick={() => press(true)}>
          <Play /> Run
        </button>
      )}
      {asking && session.origin && (
        <CloneQuestion
          origin={session.origin}
          runs={asking.runs}
          settings={page.settings}
          onAnswer={(withClone) => fork(asking.runs, withClone)}
          onDismiss={() => setAsking(null)}
        />
      )}
    </>
  );
}

interface QuestionProps {
  readonly origin: Origin;
  readonly runs: boolean;
  readonly settings: SettingsStore;
  readonly onAnswer: (withClone: boolean) => void;
  readonly onDismiss: () => void;
}

/** A link's word is not enough to reach a host: that takes a click which names it and the proxy. */
function CloneQuestion({ origin, runs, settings, onAnswer, onDismiss }: QuestionProps): ReactNode {
  const { host } = new URL(origin.url);
  const { proxy } = settings.git;
  const isProxied = needsProxy(origin.url);

  function fetchAndFork(): void {
    if (isProxied) settings.agreeToProxy(proxy, 'code');
    onAnswer(true);
  }

  return (
    <Modal title="Fetch the rest of the project?" onDismiss={onDismiss}>
      <div className="modal-body verbatim">
        <p>
          This session holds only the changed files. The others are in{' '}
          <code>{reveal(origin.url)}</code>, at commit{' '}
          <code>{origin.commit.slice(0, SHORT_COMMIT_LENGTH)}</code>.
        </p>
        <p>
          Sandlark would fetch them from <strong>{host}</strong>
          {isProxied ? ' through' : ' directly or, if it refuses web pages, through'} the proxy{' '}
          <code>{proxy}</code>, which sees what passes through it.
        </p>
      </div>
      <footer className="modal-footer fork-answers">
        <button className="button" onClick={runs ? onDismiss : () => onAnswer(false)}>
          {runs ? 'Cancel' : 'Fork the changed files only'}
        </button>
        <button className="button primary" onClick={fetchAndFork}>
          <span className="clipped">
            Fetch from {host} and {runs ? 'run' : 'fork'}
          </span>
        </button>
      </footer>
    </Modal>
  );
}
