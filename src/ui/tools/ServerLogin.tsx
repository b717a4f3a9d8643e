import { LoaderCircle, LogIn } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { messageOf } from '../../base/errors';
import { loginKeyOf, type RemoteServer } from '../../settings/mcp';
import { Alert } from '../controls/Alert';
import { usePage, useStore } from '../page/context';
import { signIn } from './sign-in';

interface Props {
  readonly server: RemoteServer;
  /** Whether the server has refused access. */
  readonly isWanted: boolean;
  /** The user has signed in or out. */
  readonly onChange: () => void;
}

/** Under a remote server: its OAuth login, which is kept at once, and not with the form. */
export function ServerLogin({ server, isWanted, onChange }: Props): ReactNode {
  const { settings, commands } = usePage();
  const key = loginKeyOf(server);
  const login = useStore(settings, ({ mcpLogins }) => mcpLogins[key]);
  const [isWaiting, setWaiting] = useState(false);
  const [fault, setFault] = useState<string | null>(null);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  async function start(): Promise<void> {
    const { signal } = (running.current = new AbortController());
    setWaiting(true);
    setFault(null);
    try {
      settings.setMcpLogin(key, await signIn(server, commands, signal));
      onChange();
    } catch (error) {
      if (!signal.aborted) setFault(messageOf(error));
    }
    setWaiting(false);
  }

  function signOut(): void {
    settings.setMcpLogin(key, null);
    onChange();
  }

  if (!login && !isWanted && !isWaiting) return null;
  return (
    <>
      <div className="server-login">
        {(isWanted || isWaiting) && (
          <button
            type="button"
            className="button small"
            onClick={() => (isWaiting ? running.current?.abort() : void start())}
          >
            {isWaiting ? <LoaderCircle className="spinning" /> : <LogIn />}
            {isWaiting ? 'Cancel the sign-in' : 'Sign in'}
          </button>
        )}
        {isWaiting && <span className="hint">Waiting for the other tab…</span>}
        {login && !isWaiting && (
          <>
            <button type="button" className="button small" onClick={signOut}>
              Sign out
            </button>
            <label className="check">
              <input
                type="checkbox"
                checked={login.remember}
                onChange={(event) => settings.setMcpLogin(key, login, event.target.checked)}
              />
              Stay signed in after this tab closes
            </label>
          </>
        )}
      </div>
      {fault && <Alert>{fault}</Alert>}
    </>
  );
}
