import type { ReactNode } from 'react';
import type { CustomTool } from '../../settings/custom-tools';
import type { McpServer } from '../../settings/mcp';
import { ENTER_AGAIN, lacksToken, tokensIn } from '../../settings/tool-credentials';
import { Alert } from '../controls/Alert';

interface Props {
  readonly holder: McpServer | CustomTool;
  readonly onChange: (remember: boolean) => void;
}

/** Under a server or a tool that has a token: how long that is kept. */
export function TokenKeeping({ holder, onChange }: Props): ReactNode {
  if (lacksToken(holder)) return <Alert>{ENTER_AGAIN}</Alert>;
  if (tokensIn(holder).length === 0) return null;
  return (
    <label className="check token-keeping">
      <input
        type="checkbox"
        checked={holder.remember ?? false}
        onChange={(event) => onChange(event.target.checked)}
      />
      Remember its token after this tab closes
    </label>
  );
}
