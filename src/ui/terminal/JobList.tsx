import { Square, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../controls/IconButton';
import { useAgent, usePage } from '../page/context';
import { reveal } from '../page/wording';

/** A few screens of a job's log. */
const LOG_LINES = 200;

/** The commands that run on in the background, and those that have failed. */
export function JobList(): ReactNode {
  const { commands, terminals, view } = usePage();
  const jobs = useAgent((agent) => agent.jobs);
  if (jobs.length === 0) return null;
  return (
    <ul className="jobs" aria-label="Jobs">
      {jobs.map(({ pid, line, ports, logPath, exitCode }) => (
        <li key={pid}>
          <span className="dot" data-state={exitCode === undefined ? 'ready' : 'unavailable'} />
          <span className="hint">Job {pid}</span>{' '}
          <code className="clipped" title={reveal(line, '\n')}>
            {reveal(line)}
          </code>
          {ports.map((port) => (
            <span key={port} className="tag">
              port {port}
            </span>
          ))}
          {exitCode !== undefined && <span className="tag">exit {exitCode}</span>}
          <span className="spacer" />
          <button
            className="button quiet small"
            onClick={() => void terminals.run(`tail -n ${LOG_LINES} ${logPath}`).catch(view.report)}
          >
            Show log
          </button>
          <IconButton
            icon={exitCode === undefined ? Square : X}
            label={`${exitCode === undefined ? 'End' : 'Dismiss'} job ${pid}`}
            className={exitCode === undefined ? 'quiet solid' : 'quiet'}
            onClick={() => void commands.killJob(pid).catch(view.report)}
          />
        </li>
      ))}
    </ul>
  );
}
