import './diagnostics.css';
import { Fragment, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import type { diagnose } from '../../runtime/host/diagnose';
import type { RuntimeName } from '../../runtime/port';
import { Alert } from '../controls/Alert';
import { Select } from '../controls/Select';
import { useStore } from '../page/context';
import type { Store } from '../page/store';
import { CheckList } from './CheckList';
import type { Facts } from './facts';
import { whyNotIsolated } from './isolation';
import { reportOf, RUNTIME_NAMES, summaryOf, type Run } from './report';
import { ReportField } from './ReportField';

interface Props {
  readonly facts: Store<Facts>;
  readonly checks: readonly string[];
  readonly diagnose: typeof diagnose;
  readonly firstRuntime: RuntimeName;
}

export function Diagnostics({ checks, diagnose, ...props }: Props): ReactNode {
  const facts = useStore(props.facts, (state) => state);
  const [runtime, setRuntime] = useState(props.firstRuntime);
  const [run, setRun] = useState<Run | null>(null);
  const stop = useRef<AbortController>(null);

  async function start(): Promise<void> {
    const { signal } = (stop.current = new AbortController());
    let latest: Run = { runtime, isRunning: true, results: [] };
    setRun(latest);
    try {
      const why = whyNotIsolated();
      if (why) throw new Error(why);
      for await (const result of diagnose(runtime, signal)) {
        setRun((latest = { ...latest, results: [...latest.results, result] }));
      }
      setRun({ ...latest, isRunning: false });
    } catch (error) {
      setRun({ ...latest, isRunning: false, fault: messageOf(error) });
    }
  }

  return (
    <main className="diagnostics">
      <header>
        <img src="favicon.svg" alt="" width={24} height={24} />
        <h1>Diagnostics</h1>
        <a href="./">Open Sandlark</a>
      </header>
      <dl>
        {Object.entries(facts).map(([name, value]) => (
          <Fragment key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </Fragment>
        ))}
      </dl>
      <section aria-label="Checks">
        <div className="diagnostics-row">
          <h2>Runtime checks</h2>
          <Select
            look="chip"
            label="Runtime"
            value={runtime}
            options={RUNTIME_NAMES}
            onChange={setRuntime}
          />
          <button
            className={run?.isRunning ? 'button' : 'button primary'}
            onClick={() => (run?.isRunning ? stop.current?.abort() : void start())}
          >
            {run?.isRunning ? 'Stop' : 'Run checks'}
          </button>
        </div>
        <p role="status" className="hint">
          {run
            ? summaryOf(run, checks.length)
            : 'They run in an empty sandbox, and touch none of your projects.'}
        </p>
        {run?.fault && <Alert>The runtime did not start. {run.fault}</Alert>}
        <CheckList checks={checks} run={run} />
      </section>
      <ReportField report={reportOf(facts, run, checks.length)} />
    </main>
  );
}
