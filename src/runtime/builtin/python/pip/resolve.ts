// Chooses a version of each package. The search is MiniSat's, through `logic-solver`: this file states
// the requirements as clauses, and asks for the most wanted version that still has a solution.
// A version's own requirements are fetched only once it is chosen, since each costs a download.
import { rcompare } from '@renovatebot/pep440';
import Logic from 'logic-solver';
import { PipError } from './protocol';
import { allows, requirementsIn, textOf, type Requirement } from './requirements';

/** Each is a download. pip itself gives up on a resolution that is too deep. */
const MAX_TRIED = 1000;

export interface Candidate {
  readonly name: string;
  readonly version: string;
  readonly sha256?: string;
  /** It is taken only by a requirement that names its very version. */
  readonly isYanked?: boolean;
  /** Its `Requires-Dist` lines. */
  requires(): Promise<readonly string[]>;
}

export interface Problem<C extends Candidate> {
  readonly wanted: readonly Requirement[];
  /** They bound a package's version if it is needed, and do not ask for it. */
  readonly constraints: readonly Requirement[];
  /** The most wanted first. It throws if a package has none. */
  candidatesOf(name: string): Promise<readonly C[]>;
}

/** A requirement, and the package that has it. */
type Demand = Requirement & { readonly by?: string };

const ROOT = 'the request';
const labelOf = ({ name, version }: Candidate): string => `${name} ${version}`;

function serves(candidate: Candidate, { range, hashes }: Requirement): boolean {
  if (candidate.isYanked && !/^===?[^*,]+$/.test(range)) return false;
  if (hashes && candidate.sha256 && !hashes.includes(candidate.sha256)) return false;
  return allows(range, candidate.version);
}

export async function resolve<C extends Candidate>(problem: Problem<C>): Promise<C[]> {
  const solver = new Logic.Solver();
  const lists = new Map<string, Promise<readonly C[]>>();
  /** By a version's label, with an extra's name if they are that extra's. */
  const stated = new Map<string, readonly Demand[]>();
  const isSolvable = (labels: string[]): boolean =>
    solver.solveAssuming(Logic.and([ROOT, ...labels])) !== null;

  async function load(name: string): Promise<readonly C[]> {
    const bounds = problem.constraints.filter((each) => each.name === name);
    const all = await problem.candidatesOf(name);
    const candidates = all.filter((each) =>
      bounds.every(({ range }) => allows(range, each.version)),
    );
    solver.require(Logic.atMostOne(candidates.map(labelOf)));
    return candidates;
  }

  function candidatesOf(name: string): Promise<readonly C[]> {
    const list = lists.get(name) ?? load(name);
    lists.set(name, list);
    return list;
  }

  const serving = async (demand: Demand): Promise<C[]> =>
    (await candidatesOf(demand.name)).filter((candidate) => serves(candidate, demand));

  /** States that the demands hold wherever all of `when` do. */
  async function state(key: string, when: string[], demands: readonly Demand[]): Promise<void> {
    stated.set(key, demands);
    const stating = demands.map(async (demand) => {
      const extras = demand.extras.map((extra) => `${demand.name}[${extra}]`);
      const versions = Logic.or((await serving(demand)).map(labelOf));
      solver.require(Logic.implies(Logic.and(when), Logic.and([versions, ...extras])));
    });
    await Promise.all(stating);
  }

  async function demandsOf(candidate: C, extra: string): Promise<readonly Demand[]> {
    const by = labelOf(candidate);
    const key = `${by} ${extra}`;
    if (!stated.has(key)) {
      const demands = requirementsIn(await candidate.requires(), extra);
      const when = extra ? [by, `${candidate.name}[${extra}]`] : [by];
      await state(
        key,
        when,
        demands.map((demand) => ({ ...demand, by })),
      );
    }
    return stated.get(key) ?? [];
  }

  /** Gives `null` if a choice proved wrong once its requirements were known. */
  async function choose(): Promise<C[] | null> {
    const chosen = new Map<string, C>();
    const labels = (): string[] => [...chosen.values()].map(labelOf);
    // A set's iterator also visits what is added meanwhile.
    const demands = new Set<Demand>(problem.wanted);
    for (const demand of demands) {
      const candidate =
        chosen.get(demand.name) ??
        (await serving(demand)).find((each) => isSolvable([...labels(), labelOf(each)]));
      if (!candidate) return null;
      chosen.set(demand.name, candidate);
      for (const extra of ['', ...demand.extras])
        for (const next of await demandsOf(candidate, extra)) demands.add(next);
    }
    return isSolvable(labels()) ? [...chosen.values()] : null;
  }

  /** Names a requirement that no version serves, or else those that pull a package apart. */
  async function explanation(): Promise<string> {
    const all = [...stated.values()].flat();
    const said = (demand: Demand): string => `${textOf(demand)} (from ${demand.by ?? ROOT})`;
    for (const demand of all) {
      if ((await serving(demand)).length > 0) continue;
      const versions = (await problem.candidatesOf(demand.name))
        .map(({ version }) => version)
        .sort(rcompare);
      const bound = demand.hashes ? ' with its hashes' : '';
      return `No matching distribution found for ${said(demand)}${bound}. Versions that run here: ${versions.slice(0, 10).join(', ')}.`;
    }
    const lines: string[] = [];
    for (const name of lists.keys()) {
      const own = all.filter((demand) => demand.name === name);
      const isMet = (await candidatesOf(name)).some((each) => own.every((it) => serves(each, it)));
      if (!isMet) lines.push(...own.slice(0, 8).map((demand) => `  ${said(demand)}`));
    }
    return `These requirements conflict:\n${[...new Set(lines)].join('\n')}`;
  }

  await state(ROOT, [ROOT], problem.wanted);
  while (isSolvable([]) && stated.size <= MAX_TRIED) {
    const solution = await choose();
    if (solution) return solution;
  }
  throw new PipError(await explanation());
}
