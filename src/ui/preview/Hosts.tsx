import { Globe, ShieldBan, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../controls/IconButton';
import { Menu, MenuItem } from '../controls/Menu';
import { usePage } from '../page/context';
import { setHostAllowed } from './connect';
import { usePreviewState } from './context';

/** The outside hosts that the page tried to reach. */
export function BlockedHosts(): ReactNode {
  const page = usePage();
  const blocked = usePreviewState((state) => state.blocked);
  const { isForbidden } = usePreviewState((state) => state.hosts);
  if (blocked.length === 0) return null;
  return (
    <section aria-label="Blocked hosts" className="preview-hosts">
      {blocked.map((host) => (
        <div key={host} className="callout warning">
          <ShieldBan />
          <p>
            Blocked <strong>{host}</strong>
            {isForbidden(host) ? ' by your rules' : ', to which the page could send your files'}
          </p>
          {!isForbidden(host) && (
            <button
              className="button small"
              aria-label={`Allow ${host} for this project`}
              onClick={() => setHostAllowed(page, host, true)}
            >
              Allow for this project
            </button>
          )}
        </div>
      ))}
    </section>
  );
}

export function AllowedHosts(): ReactNode {
  const page = usePage();
  const { allowed } = usePreviewState((state) => state.hosts);
  if (allowed.length === 0) return null;
  return (
    <Menu trigger={<IconButton icon={Globe} label="Allowed hosts" />}>
      {allowed.map((host) => (
        <MenuItem key={host} icon={X} onSelect={() => setHostAllowed(page, host, false)}>
          {`Block ${host}`}
        </MenuItem>
      ))}
    </Menu>
  );
}
