import type { ReactNode } from 'react';
import { PUBLIC_PROXY, type GitQuestion } from '../../git/remote/user';
import { Alert } from '../controls/Alert';
import { FormDialog } from '../controls/FormDialog';
import { usePage } from '../page/context';
import './git.css';

type Props<Kind> = Extract<GitQuestion, { kind: Kind }> & { readonly onClose: () => void };

const hostOf = (url: string): string => new URL(url).host;

/** An answer changes the user's choices, and git then looks at them again. */
export function QuestionDialog({ question }: { readonly question: GitQuestion }): ReactNode {
  const { commands, view } = usePage();
  const onClose = (): void => void commands.closeGitQuestion().catch(view.report);
  switch (question.kind) {
    case 'identity':
      return <IdentityQuestion {...question} onClose={onClose} />;
    case 'proxy':
      return <ProxyQuestion {...question} onClose={onClose} />;
    case 'token':
      return <TokenQuestion {...question} onClose={onClose} />;
  }
}

function IdentityQuestion({ onClose }: Props<'identity'>): ReactNode {
  const { settings } = usePage();
  return (
    <FormDialog
      className="git-form"
      title="Who is committing?"
      action="Save and commit"
      onCancel={onClose}
      onSubmit={(field) => {
        const identity = { name: field('name'), email: field('email') };
        settings.prefer({ git: { ...settings.state.git, identity } });
        onClose();
      }}
    >
      <p>
        Git writes a name and an email into each commit, where anyone who gets it can read them. You
        can change them in Settings.
      </p>
      <label className="field">
        Name
        <input name="name" required pattern=".*\S.*" autoComplete="name" />
      </label>
      <label className="field">
        Email
        <input name="email" required type="email" autoComplete="email" />
      </label>
    </FormDialog>
  );
}

function ProxyQuestion({ origin, proxy, withToken, onClose }: Props<'proxy'>): ReactNode {
  const { settings } = usePage();
  return (
    <FormDialog
      className="git-form"
      title={withToken ? 'Send your token through a proxy?' : 'Go through a proxy?'}
      action="Use this proxy"
      onCancel={onClose}
      onSubmit={() => {
        settings.agreeToProxy(proxy, withToken ? 'tokens' : 'code');
        onClose();
      }}
    >
      <p>
        A web page cannot reach <strong>{hostOf(origin)}</strong> by itself. The requests can go
        through <strong>{hostOf(proxy)}</strong>
        {proxy === PUBLIC_PROXY && ', the public proxy of the isomorphic-git project'}.
      </p>
      <p className="hint">
        {withToken
          ? 'Whoever runs it can read your token and the code.'
          : 'Whoever runs it can read the code. No token goes through it unless you agree to that too.'}{' '}
        You can name another in Settings.
      </p>
    </FormDialog>
  );
}

function TokenQuestion({ origin, proxy, wasRefused, onClose }: Props<'token'>): ReactNode {
  const { settings } = usePage();
  const host = hostOf(origin);
  return (
    <FormDialog
      className="git-form"
      title={`${host} wants a token`}
      action="Use this token"
      onCancel={onClose}
      onSubmit={(field) => {
        if (proxy) settings.agreeToProxy(proxy, 'tokens');
        settings.setGitToken(origin, { value: field('token'), remember: field('remember') !== '' });
        onClose();
      }}
    >
      {wasRefused ? (
        <Alert>That token was refused. It may have expired, or not cover this repository.</Alert>
      ) : (
        <p>
          It needs one for a push or a private repository. A mistyped address gets the same answer.
        </p>
      )}
      <label className="field">
        Access token
        <input name="token" required type="password" autoComplete="off" />
      </label>
      <p className="hint">
        It is used only for {host}, and the model never sees it.{' '}
        {proxy && (
          <strong>
            It passes through the proxy {hostOf(proxy)}, which can read it, so use one that is
            limited to this repository.
          </strong>
        )}
      </p>
      <label className="check">
        <input type="checkbox" name="remember" />
        Remember the token after this tab closes
      </label>
    </FormDialog>
  );
}
