import { useEffect, useRef, type ReactNode } from 'react';
import type { Widget } from '../../session/content/widget';
import { Fold } from '../controls/Fold';
import { DataTable } from './DataTable';
import { draw, SERIES_COLOURS } from './plot';

export function Chart({ widget }: { readonly widget: Widget }): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [x = '', ...series] = widget.columns;

  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    let [drawnWidth, request] = [0, 0];
    const redraw = (): void => {
      if (element.clientWidth === drawnWidth || element.clientWidth === 0) return;
      drawnWidth = element.clientWidth;
      element.replaceChildren(draw(widget, drawnWidth));
    };
    // Drawing changes the frame's height, which an observer may not do within its own call.
    const observer = new ResizeObserver(() => (request = requestAnimationFrame(redraw)));
    redraw();
    observer.observe(element);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(request);
    };
  }, [widget]);

  return (
    <>
      <ul className="widget-legend">
        {series.map((name, index) => (
          <li key={index}>
            <span style={{ background: SERIES_COLOURS[index] }} />
            {name}
          </li>
        ))}
      </ul>
      <div className="widget-chart" tabIndex={0}>
        <div
          ref={frame}
          role="img"
          aria-label={`${widget.type === 'bar' ? 'Bar' : 'Line'} chart of ${series.join(', ')} by ${x}`}
        />
      </div>
      <Fold label="Show data" row={<span className="tool-title">Data</span>}>
        <DataTable widget={widget} />
      </Fold>
    </>
  );
}
