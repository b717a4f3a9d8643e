import { Check, Circle, Copy, LoaderCircle, X } from 'lucide-react';
import './diagnostics.css';
import { Fragment, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import type { CheckResult, diagnose } from '../../runtime/host/diagnose';
import type { RuntimeName } from '../../runtime/port';
import { Alert } from '../controls/Alert';
import { Select } from '../controls/Select';
import { useStore } from '../page/context';
import type { Store } from '../page/store';
import type { Facts } from './facts';
import { whyNotIsolated } from './isolation';
import { reportOf, RUNTIME_NAMES, summaryOf, type Run } from './report';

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

interface CheckListProps {
  readonly checks: readonly string[];
  readonly run: Run | null;
}

function markOf(result: CheckResult | undefined, isRunning: boolean): ReactNode {
  if (!result) return isRunning ? <LoaderCircle className="spinning" /> : <Circle />;
  return result.failure === null ? (
    <Check role="img" aria-label="Passed" className="success-text" />
  ) : (
    <X role="img" aria-label="Failed" className="danger-text" />
  );
}

function CheckList({ checks, run }: CheckListProps): ReactNode {
  const running = run?.isRunning ? run.results.length : null;
  return (
    <ul>
      {checks.map((name, index) => {
        const result = run?.results[index];
        return (
          <li key={name}>
            {markOf(result, index === running)}
            <p>{name}</p>
            <span className="hint">{result && `${result.ms} ms`}</span>
            {result?.failure && <code className="verbatim danger-text">{result.failure}</code>}
          </li>
        );
      })}
    </ul>
  );
}

function ReportField({ report }: { readonly report: string }): ReactNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const [copied, setCopied] = useState<string | null>(null);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(report);
      setCopied(report);
    } catch {
      // A page with no clipboard is one worth reporting, so leave the text ready for Ctrl+C.
      field.current?.select();
    }
  }

  return (
    <section>
      <div className="diagnostics-row">
        <h2>Report</h2>
        <button className="button" onClick={() => void copy()}>
          {copied === report ? <Check /> : <Copy />}
          <span aria-live="polite">{copied === report ? 'Copied' : 'Copy report'}</span>
        </button>
      </div>
      <p className="hint">Paste it into a bug report. It names no project, endpoint or key.</p>
      <textarea ref={field} readOnly aria-label="Report" rows={9} value={report} />
    </section>
  );
}
