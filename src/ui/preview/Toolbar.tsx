import { RotateCw, SquareDashedMousePointer, SquareTerminal } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { FILES } from '../../preview/address';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { usePage } from '../page/context';
import { usePreview, usePreviewState } from './context';
import { AllowedHosts } from './Hosts';
import { mentionOfElement } from './wording';

const DEVICES = { '': 'Fit', '390px': 'Phone', '768px': 'Tablet', '1280px': 'Desktop' };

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

function DevicePicker(): ReactNode {
  const preview = usePreview();
  const viewport = usePreviewState((state) => state.viewport);
  const { width, height } = viewport ?? {};
  const value = height ? `${width} × ${height}` : width ? `${width}px` : '';
  return (
    <Select<string>
      look="chip"
      label="Device width"
      value={value}
      // The agent may have chosen a size of its own.
      options={Object.hasOwn(DEVICES, value) ? DEVICES : { ...DEVICES, [value]: value }}
      onChange={(chosen) => preview.resize(chosen ? { width: parseInt(chosen) } : null)}
    />
  );
}

function AddressBar(): ReactNode {
  const { view } = usePage();
  const preview = usePreview();
  const path = usePreviewState(({ address }) => address?.path ?? '');
  const [typed, setTyped] = useState<string | null>(null);

  function go(): void {
    const text = (typed ?? path).trim();
    setTyped(null);
    // Here a bare name is a path of the site that is shown.
    const written = /^\/|^[^/?#]*:/.test(text) ? text : `/${text}`;
    try {
      preview.open(preview.addressOf(written));
    } catch (error) {
      view.report(error);
    }
  }

  return (
    <input
      className="preview-address"
      aria-label="Address"
      placeholder="/"
      spellCheck={false}
      autoCapitalize="off"
      value={typed ?? path}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={() => setTyped(null)}
      onKeyDown={({ key }) => {
        if (key === 'Enter') go();
        else if (key === 'Escape') setTyped(null);
      }}
    />
  );
}

/** Puts the element that the user then clicks in the message box. */
function PickButton(): ReactNode {
  const { view } = usePage();
  const preview = usePreview();
  const isReady = usePreviewState(({ status }) => status === 'ready');
  const [isPicking, setPicking] = useState(false);

  useEffect(() => {
    if (!isPicking) return;
    const picking = new AbortController();
    async function pick(): Promise<void> {
      const element = await preview.visit?.pick(picking.signal);
      const { address } = preview.state;
      if (!element || !address || picking.signal.aborted) return;
      const draft = view.state.draft.replace(/(?<=\S)$/, ' ');
      view.update({
        draft: `${draft}${mentionOfElement(element, address)} `,
        pane: 'conversation',
      });
      document.querySelector<HTMLElement>('textarea[aria-label="Message"]')?.focus();
    }
    void pick()
      .catch(view.report)
      .finally(() => picking.signal.aborted || setPicking(false));
    return () => picking.abort();
  }, [isPicking, preview, view]);

  return (
    <IconButton
      icon={SquareDashedMousePointer}
      label="Pick an element to mention"
      aria-pressed={isPicking}
      disabled={!isReady}
      onClick={() => setPicking(!isPicking)}
      onKeyDown={({ key }) => key === 'Escape' && setPicking(false)}
    />
  );
}
