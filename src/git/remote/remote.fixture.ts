import { onTestFinished } from 'vitest';
import { startGitProxy, startGitServer } from '../../../e2e/support/git-server';
import type { GitQuestion, GitSettings } from './user';

/** A remote behind a proxy, and a user who gives `answers` in turn and then declines. */
export async function remoteAndUser(options = {}, chosen: Partial<GitSettings> = {}) {
  const server = await startGitServer(options);
  const proxy = await startGitProxy(server);
  onTestFinished(() => {
    proxy.close();
    server.close();
  });
  let settings: GitSettings = {
    identity: null,
    proxy: proxy.origin,
    proxyCarries: 'code',
    tokens: {},
    ...chosen,
  };
  const user = {
    asked: [] as GitQuestion[],
    answers: [] as Partial<GitSettings>[],
    links: [] as string[],
    settings: () => settings,
    async ask(question: GitQuestion) {
      user.asked.push(question);
      settings = { ...settings, ...user.answers.shift() };
    },
    offerPullRequest: (url: string) => void user.links.push(url),
  };
  return { server, proxy, user };
}
