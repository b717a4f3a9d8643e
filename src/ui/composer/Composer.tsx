import {
  ArrowUp,
  FlaskConical,
  ImagePlus,
  ListChecks,
  LoaderCircle,
  Square,
  WandSparkles,
  type LucideIcon,
} from 'lucide-react';
import { lazy, type DragEvent, type ReactNode, type RefObject } from 'react';
import type { Mode } from '../../settings/rules';
import { Deferred } from '../controls/Deferred';
import { IconButton } from '../controls/IconButton';
import { Select } from '../controls/Select';
import { useAgent, useBusy, usePage, useStore, useView } from '../page/context';
import { MODE_NAMES } from '../page/wording';
import { pickFiles } from '../welcome/pickers';
import { Enclosures } from './Enclosures';
import { MessageField } from './MessageField';
import { useImages } from './use-images';
import { useOptimizer } from './use-optimizer';
import { useSending } from './use-sending';
import './composer.css';

const Aside = lazy(async () => ({ default: (await import('./Aside')).Aside }));
const Critique = lazy(async () => ({ default: (await import('./Critique')).Critique }));
const Queue = lazy(async () => ({ default: (await import('./Queue')).Queue }));

const MODE_HINTS: Record<Mode, string> = {
  manual: 'Asks before every write, delete and command',
  edits: 'Asks before deletes, and before heavy and critical commands',
  full: 'Asks only before deletes and critical commands',
};

interface Props {
  readonly box: RefObject<HTMLTextAreaElement | null>;
  /** Called on Escape. */
  readonly onLeave: () => void;
}

export function Composer({ box, onLeave }: Props): ReactNode {
  const { commands, settings, view } = usePage();
  const { draft, plan, dryRun, aside } = useView((state) => state);
  const mode = useStore(settings, (state) => state.mode);
  const isTour = useAgent((agent) => agent.project?.isTour);
  const hasQueue = useAgent((agent) => agent.queue.length > 0);
  const busy = useBusy();
  const { images, isAdding, add } = useImages();
  const optimizer = useOptimizer();
  const { submit, send, putBack } = useSending(optimizer.start);
  const isOptimizing = optimizer.state?.phase === 'waiting';
  const hasText = draft.trim() !== '';
  const canSend = (hasText || images.length > 0) && !isAdding && !isOptimizing;

  function onSubmit(waits = false): void {
    if (!canSend) return;
    optimizer.dismiss();
    box.current?.focus();
    void submit(!waits);
  }

  const addAll = (files: FileList): void =>
    add([...files].map((file) => ({ path: file.name, file })));

  /** Anything but images is left to the page, which opens it as a project. */
  function onDrag(event: DragEvent): void {
    const { items, files } = event.dataTransfer;
    if (![...items].some(({ type }) => type.startsWith('image/'))) return;
    event.preventDefault();
    if (event.type === 'drop') addAll(files);
  }

  return (
    <div className="composer" onDragOver={onDrag} onDrop={onDrag}>
      <Deferred fallback={null}>{aside && <Aside {...aside} />}</Deferred>
      <Deferred fallback={null}>
        {(busy || hasQueue) && (
          <Queue
            onSend={(message) => void send(message)}
            onEdit={(message) => {
              putBack(message);
              box.current?.focus();
            }}
          />
        )}
      </Deferred>
      <Deferred fallback={null}>{optimizer.state && <Critique optimizer={optimizer} />}</Deferred>
      <Enclosures
        images={images}
        onRemoveImage={(index) => view.update({ images: images.toSpliced(index, 1) })}
      />
      <div className="composer-text">
        <MessageField
          box={box}
          readOnly={isOptimizing}
          onSubmit={onSubmit}
          onLeave={onLeave}
          onPasteFiles={addAll}
        />
        {!isTour && (
          <IconButton
            icon={WandSparkles}
            label="Optimize prompt"
            className="quiet small"
            disabled={!hasText || isOptimizing}
            onClick={() => {
              optimizer.start(draft);
              box.current?.focus();
            }}
          />
        )}
        <IconButton
          icon={isAdding ? LoaderCircle : ImagePlus}
          label="Attach an image"
          className="quiet small"
          onClick={() => pickFiles('files', add, 'image/*')}
        />
      </div>
      <div className="composer-bar">
        <Switch
          icon={ListChecks}
          name="Plan mode"
          hint="Only read, and answer with a plan"
          on={plan}
          onChange={(on) => view.update({ plan: on })}
        />
        <Switch
          icon={FlaskConical}
          name="Dry run"
          hint="Work on a copy, then apply or discard the result"
          on={dryRun}
          onChange={(on) => view.update({ dryRun: on })}
        />
        <span className="spacer" />
        <Select
          look="chip"
          label="Permission mode"
          title={MODE_HINTS[mode]}
          value={mode}
          options={MODE_NAMES}
          onChange={(chosen) => settings.prefer({ mode: chosen })}
        />
        {busy && (
          <IconButton
            icon={Square}
            label="Stop"
            className="solid"
            onClick={() => void commands.stop().catch(view.report)}
          />
        )}
        <IconButton
          icon={ArrowUp}
          label="Send"
          className="primary"
          disabled={!canSend}
          onClick={() => onSubmit()}
        />
      </div>
    </div>
  );
}

interface SwitchProps {
  readonly icon: LucideIcon;
  readonly name: string;
  readonly hint: string;
  readonly on: boolean;
  readonly onChange: (on: boolean) => void;
}

function Switch({ icon: Icon, name, hint, on, onChange }: SwitchProps): ReactNode {
  return (
    <button
      role="switch"
      aria-checked={on}
      className="button quiet small"
      title={hint}
      onClick={() => onChange(!on)}
    >
      <Icon /> {name}
    </button>
  );
}
