import { ListChecks, Play } from 'lucide-react';
import { useCallback, useTransition, type ReactNode } from 'react';
import type { Hash } from '../../base/hash';
import { decodeText } from '../../fs/text';
import { lookup, type Tree } from '../../fs/tree';
import type { EventOf } from '../../session/events';
import { Prose } from '../conversation/Prose';
import { useAgent, useBusy, usePage } from '../page/context';
import { useLoaded } from '../page/use-loaded';
import { FileLink } from './FileLink';

interface Props {
  readonly plan: EventOf<'plan'>;
  /** Whether it belongs to the newest turn, so that "the plan" can only mean this one. */
  readonly recent: boolean;
}

export function PlanCard({ plan, recent }: Props): ReactNode {
  const { actions, agent, commands, documents, view } = usePage();
  const [starting, start] = useTransition();
  const busy = useBusy() || starting;
  const version = useAgent(({ tree }) => versionOf(plan, tree));

  /** The plan's file, if the user has edited it. */
  const editsIn = useCallback(
    async (hash: Hash | undefined): Promise<string | undefined> => {
      const text = hash && decodeText(await commands.readContent(hash))?.text.trim();
      return text === plan.text.trim() ? undefined : text;
    },
    [commands, plan.text],
  );
  const { value: edited } = useLoaded(useCallback(() => editsIn(version), [editsIn, version]));

  async function carryOut(): Promise<void> {
    await documents.flush();
    const edits = await editsIn(versionOf(plan, agent.state.tree));
    if (edits === '')
      throw new Error('The plan’s file is empty, so there is nothing to carry out.');
    view.update({ plan: false });
    if (edits) actions.ask(`Carry out the plan as I have edited it:\n\n${edits}`);
    else actions.ask(recent ? 'Carry out the plan.' : `Carry out this plan:\n\n${plan.text}`);
  }

  return (
    <section className="result-card" aria-label="Plan">
      <header>
        <ListChecks />
        <h3>Plan</h3>
        {edited !== undefined && <span className="tag">Edited</span>}
        <span className="spacer" />
        {plan.path ? (
          <FileLink path={plan.path} />
        ) : (
          <span className="hint">Kept in this browser</span>
        )}
      </header>
      <Prose text={edited ?? plan.text} />
      <footer>
        <button
          className={recent ? 'button primary' : 'button'}
          disabled={busy}
          onClick={() => start(() => view.attempt(carryOut))}
        >
          <Play /> Carry out
        </button>
      </footer>
    </section>
  );
}

function versionOf({ path }: Props['plan'], tree: Tree): Hash | undefined {
  const node = path === undefined ? undefined : lookup(tree, path);
  return node?.kind === 'file' ? node.hash : undefined;
}
