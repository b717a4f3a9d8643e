import type { WebSettings } from '../../settings/web';
import type { Gate, Question } from '../gate/gate';
import type { OutsideAction } from '../tools/tool';
import { hostOf, isPrivate } from './address';

export interface Visitor {
  readonly web: WebSettings;
  readonly signal: AbortSignal;
  /** Shows the rules a host other than the one that was asked for. Rejects if they refuse it. */
  readonly admit: (url: URL) => Promise<void>;
}

type Terms = Required<Pick<OutsideAction, 'runsIn' | 'grant' | 'warnings'>>;

/** Asked in every mode. A grant covers one port, since each is another program. */
export function privateTerms({ host }: URL): Terms {
  return {
    runsIn: [],
    grant: { id: `private:${host}`, label: `Requests to ${host}` },
    warnings: [`${host} is on this machine or its network. The model will see what it answers.`],
  };
}

/** Asked in Manual mode, until the host is granted. */
export function madeUpTerms(url: URL): Terms {
  const host = hostOf(url);
  return {
    runsIn: ['edits', 'full'],
    grant: { id: `host:${host}`, label: `Fetches from ${host}` },
    warnings: [
      `The model wrote this URL itself, and a URL can carry project text out. “This turn” and “For session” cover all of ${host}.`,
    ],
  };
}

/** For the further hosts that an allowed call comes to, on which only rules bear. */
export function rulesFor(call: Question, gate: Gate): Visitor['admit'] {
  return (url) => unlessRefused(gate.enforce(about(url, call)));
}

/** A line's approval covers public hosts, as far as the rules let it. A private one is asked about. */
export function permissionFor(line: Question, gate: Gate): Visitor['admit'] {
  return (url) => {
    if (!isPrivate(url)) return rulesFor(line, gate)(url);
    const { warnings, ...terms } = privateTerms(url);
    const evidence: Question['evidence'] = () => ({ target: `curl ${url.href}`, warnings });
    return unlessRefused(
      gate.decide({ ...about(url, line), ...terms, evidence }).then(({ refusal }) => refusal),
    );
  };
}

/** Only the host is named, since the address of a service can hold its key. */
function about(url: URL, call: Question): Question {
  return {
    ...call,
    hosts: [hostOf(url)],
    network: true,
    leavesTab: true,
    targets: [url.host],
    identity: JSON.stringify([call.identity, url.host]),
    evidence: () => ({ target: url.host, warnings: ['A call that is running has come to this.'] }),
  };
}

async function unlessRefused(decision: Promise<string | null>): Promise<void> {
  const refusal = await decision;
  if (refusal) throw new Error(refusal);
}
