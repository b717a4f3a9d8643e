// github.com lets no other site read its pages, but its REST API is open to all.
import { z } from 'zod';
import { send, type Limits } from './http';
import type { Visitor } from './permission';
import { answerIn, refusalIn } from './service';

const API = new URL('https://api.github.com');
const LIMITS: Limits = { bytes: 8 * 2 ** 20, seconds: 30 };
const PAGE_SIZE = 100;
/** Without a token there are 60 requests an hour. */
const MAX_PAGES = 3;

const THREAD_PATH = /^\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d+)(?:$|\/|\.diff$|\.patch$)/;

export interface Thread {
  /** `owner/name` */
  readonly repository: string;
  readonly number: string;
}

const postSchema = z.object({
  user: z.object({ login: z.string() }).nullable(),
  body: z.string().nullish(),
  created_at: z.string().optional(),
  /** A review has this in its place. */
  submitted_at: z.string().nullish(),
});
const issueSchema = postSchema.extend({
  title: z.string(),
  state: z.string(),
  comments: z.number(),
  labels: z.array(
    z.union([z.string(), z.object({ name: z.string().optional() }).transform(({ name }) => name)]),
  ),
  pull_request: z.object({ merged_at: z.string().nullish() }).optional(),
});
const reviewSchema = postSchema.extend({ state: z.string() });
const lineCommentSchema = postSchema.extend({
  path: z.string(),
  line: z.number().nullish(),
  /** The only one that it has once its line has changed. */
  original_line: z.number().nullish(),
});
const fileSchema = z.object({
  filename: z.string(),
  status: z.string(),
  patch: z.string().optional(),
});

export function threadAt({ hostname, pathname }: URL): Thread | null {
  const [, repository, number] = THREAD_PATH.exec(pathname) ?? [];
  return /^(www\.)?github\.com$/.test(hostname) && repository && number
    ? { repository, number }
    : null;
}

/** An issue with its comments, or a pull request with its reviews and diff too, as Markdown. */
export async function readThread(
  { repository, number }: Thread,
  visitor: Visitor,
): Promise<string> {
  await visitor.admit(API);
  const api = new Api(repository, visitor.signal);
  const issue = await api.get(`issues/${number}`, issueSchema);
  const { title, labels, pull_request: pull } = issue;
  const state = pull?.merged_at ? 'merged' : issue.state;
  const facts = [`${pull ? 'Pull request' : 'Issue'} ${repository}#${number}`, state, ...labels];

  const lists = [];
  if (issue.comments > 0) {
    lists.push(api.list(`issues/${number}/comments`, postSchema, (it) => post('Comment', it)));
  }
  if (pull) {
    lists.push(
      api.list(`pulls/${number}/reviews`, reviewSchema, (it) => post(`Review (${it.state})`, it)),
      api.list(`pulls/${number}/comments`, lineCommentSchema, (it) =>
        post(`Comment on ${placeOf(it)}`, it),
      ),
      api.list(`pulls/${number}/files`, fileSchema, ({ filename, status, patch }) => {
        const diff = patch ? `\`\`\`\`diff\n${patch}\n\`\`\`\`` : 'Binary, or too large to show.';
        return `## ${filename} (${status})\n\n${diff}`;
      }),
    );
  }
  const rest = (await Promise.all(lists)).flat();
  return [`# ${title}`, facts.filter(Boolean).join(' · '), post('Opened', issue), ...rest].join(
    '\n\n',
  );
}

function placeOf({ path, line, original_line: former }: z.infer<typeof lineCommentSchema>): string {
  if (line) return `${path}:${line}`;
  return former ? `${path}:${former} (outdated)` : path;
}

function post(what: string, { user, body, ...times }: z.infer<typeof postSchema>): string {
  const time = times.created_at ?? times.submitted_at;
  const heading = `## ${what} by ${user?.login ?? 'ghost'}${time ? `, ${time.slice(0, 10)}` : ''}`;
  return `${heading}\n\n${body?.replaceAll('\r\n', '\n') ?? ''}`.trimEnd();
}

class Api {
  constructor(
    private readonly repository: string,
    private readonly signal: AbortSignal,
  ) {}

  async get<Answer>(path: string, schema: z.ZodType<Answer>): Promise<Answer> {
    const url = new URL(`/repos/${this.repository}/${path}`, API);
    const headers = { accept: 'application/vnd.github+json' };
    const reply = await send(url, { headers, signal: this.signal }, LIMITS);
    if (reply.ok) return answerIn(reply, schema, 'GitHub');

    if (reply.status === 404) {
      throw new Error('GitHub has no such issue or pull request, or its repository is private.');
    }
    if (reply.headers.get('x-ratelimit-remaining') === '0') {
      const waitMs = Number(reply.headers.get('x-ratelimit-reset')) * 1000 - Date.now();
      const minutes = Math.max(1, Math.ceil(waitMs / 60_000));
      throw new Error(`GitHub's hourly limit on requests is used up. It resets in ${minutes} min.`);
    }
    throw refusalIn(reply, 'GitHub');
  }

  async list<Item>(
    path: string,
    schema: z.ZodType<Item>,
    show: (item: Item) => string,
  ): Promise<string[]> {
    const shown: string[] = [];
    for (let page = 1; page <= MAX_PAGES; page++) {
      const items = await this.get(`${path}?per_page=${PAGE_SIZE}&page=${page}`, z.array(schema));
      shown.push(...items.map(show));
      if (items.length < PAGE_SIZE) return shown;
    }
    const next = `${API.href}repos/${this.repository}/${path}?per_page=${PAGE_SIZE}&page=${MAX_PAGES + 1}`;
    return [...shown, `[Capped. Any more are at ${next}]`];
  }
}
