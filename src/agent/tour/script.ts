// The tour's stand-in for a model. Only its words are scripted: every call takes the real pipeline.
import type { PartialReply } from '../../protocol/protocol';
import { FROM_SANDLARK, INTERRUPTED } from '../context/history';
import type { Model, ModelRequest } from '../models/model';
import { BUGGY_LINE, BUGGY_RETURN } from './sample';

/** Slow enough to read as a stream, quick enough not to be waited for. */
const WORD_MS = 18;

/** What the Continue button sends. */
const GO_ON = /^continue\b/im;

interface Step {
  readonly text: string;
  readonly tool: string;
  readonly input: Record<string, unknown>;
  /** What the result must look like for the next step's words to be true. */
  readonly expects: RegExp;
}

const FIX = `  const share = Math.floor(cents / people);
  const leftover = cents - share * people;
  return Array.from({ length: people }, (_, index) =>
    index < leftover ? share + 1 : share,
  );`;

const STEPS: readonly Step[] = [
  {
    text: 'I will start by running the tests. Commands wait for your approval.',
    tool: 'run_command',
    input: { why: 'See which test fails', command: 'npm test' },
    expects: /^exit 1[^]*no cent is lost/,
  },
  {
    text: 'One test fails: the shares of an uneven bill do not add up. Reads run without asking.',
    tool: 'code_grep',
    input: { why: 'Find where shares are worked out', pattern: 'function splitBill' },
    expects: /src\/split\.js/,
  },
  {
    text: '',
    tool: 'read_file',
    input: { why: 'Read the function', path: 'src/split.js' },
    expects: /Math\.round/,
  },
  {
    text: 'Each share is rounded by itself, so 1000 among 3 gives 999. The leftover cents should be handed out. The diff that you approve is exactly what lands.',
    tool: 'edit_file',
    input: {
      why: 'Hand out the leftover cents',
      path: 'src/split.js',
      edits: [{ old: `${BUGGY_LINE}\n${BUGGY_RETURN}`, new: FIX }],
    },
    expects: /^Changed/,
  },
  {
    text: 'The README is now out of date, and there is a stray backup. A shell line like this is rehearsed on a copy first, so you see its diff too.',
    tool: 'run_command',
    input: {
      why: 'Update the README and remove the backup',
      command: "sed -i 's/one test fails/all tests pass/' README.md && rm src/*.orig",
    },
    expects: /^/,
  },
  {
    text: 'Now the tests again.',
    tool: 'run_command',
    input: { why: 'Check the fix', command: 'npm test' },
    expects: /^exit 0/,
  },
];

const OWN_WORK = 'For work of your own, open a project and connect a model in Settings.';
const FINISHED = `The tests pass. \`splitBill\` now hands out the leftover cents one by one, so 1000 among 3 gives 334, 333 and 333.\n\n${OWN_WORK}`;
const OFF_SCRIPT = `That went differently from my script, which cannot improvise, so the tour stops here. To take it again, press **Restore** on your first message and send it once more, with Plan mode and Dry run off.\n\n${OWN_WORK}`;

function nextReply({ messages, tools }: ModelRequest): PartialReply {
  // After a reload the tour goes on, and a call that was cut short is made again.
  const start = messages.findLastIndex(
    ({ role, text }) => role === 'user' && !GO_ON.test(text) && !text.startsWith(FROM_SANDLARK),
  );
  const results = messages
    .slice(Math.max(0, start))
    .filter(({ role, text }) => role === 'tool' && text !== INTERRUPTED);
  const isOnScript = results.every(({ text }, index) => STEPS[index]?.expects.test(text));
  const step = STEPS[results.length];
  if (isOnScript && !step) return { text: FINISHED, reasoning: '', calls: [] };
  if (!isOnScript || !step || !tools.some(({ name }) => name === step.tool)) {
    return { text: OFF_SCRIPT, reasoning: '', calls: [] };
  }
  const call = { id: '', name: step.tool, arguments: JSON.stringify(step.input) };
  return { text: step.text, reasoning: '', calls: [call] };
}

export const tourModel: Model = async (request) => {
  const reply = nextReply(request);
  let text = '';
  for (const word of reply.text.split(/(?= )/)) {
    await new Promise((resolve) => setTimeout(resolve, WORD_MS));
    request.signal.throwIfAborted();
    request.onProgress({ ...reply, text: (text += word), calls: [] });
  }
  return { ...reply, finish: 'complete' };
};
