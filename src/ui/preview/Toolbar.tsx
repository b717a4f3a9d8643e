import { RotateCw, SquareTerminal } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { FILES } from '../../preview/address';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { AddressBar } from './AddressBar';
import { usePreview, usePreviewState } from './context';
import { AllowedHosts } from './Hosts';
import { PickButton } from './PickButton';

const DEVICES = { '': 'Fit', '390px': 'Phone', '768px': 'Tablet', '1280px': 'Desktop' };
const WIDTH = '--device-width';

interface Props {
  readonly isConsoleOpen: boolean;
  readonly onToggleConsole: () => void;
}

export function Toolbar({ isConsoleOpen, onToggleConsole }: Props): ReactNode {
  const preview = usePreview();
  const hasPage = usePreviewState(({ address }) => address !== null);
  const isLoading = usePreviewState(({ status }) => status === 'loading');
  const errors = usePreviewState(
    ({ entries }) => entries.filter(({ level }) => level === 'error').length,
  );
  return (
    <div className="pane-header preview-toolbar" aria-busy={isLoading}>
      <IconButton
        icon={RotateCw}
        label="Reload"
        disabled={!hasPage}
        onClick={() => preview.reload()}
      />
      <PortPicker />
      <AddressBar />
      <DevicePicker />
      <AllowedHosts />
      <PickButton />
      <button
        className="button quiet"
        aria-label="Console"
        title="Console"
        aria-pressed={isConsoleOpen}
        onClick={onToggleConsole}
      >
        <SquareTerminal />
        {errors > 0 && <span className="danger-text">{errors}</span>}
      </button>
    </div>
  );
}

function PortPicker(): ReactNode {
  const preview = usePreview();
  const ports = usePreviewState((state) => state.ports);
  const shown = usePreviewState(({ address }) => address?.port);
  const options = Object.fromEntries(
    [FILES, ...ports, shown].map((port) => [String(port ?? ''), nameOf(port)]),
  );
  const open = (port: string): void => preview.open({ port: Number(port), path: '/' });
  return (
    <Select
      look="chip"
      label="Port"
      value={String(shown ?? '')}
      options={options}
      onChange={open}
    />
  );
}

function nameOf(port: number | undefined): string {
  if (port === undefined) return 'No port';
  return port === FILES ? 'Files' : `Port ${port}`;
}

/** The width is kept on the frame's box, which outlasts this tab. */
function DevicePicker(): ReactNode {
  const { style } = usePreview().box;
  const [width, setWidth] = useState(() => style.getPropertyValue(WIDTH));
  function choose(chosen: string): void {
    style.setProperty(WIDTH, chosen);
    setWidth(chosen);
  }
  return (
    <Select<string>
      look="chip"
      label="Device width"
      value={width}
      options={DEVICES}
      onChange={choose}
    />
  );
}
