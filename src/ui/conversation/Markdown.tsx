import { memo, useDeferredValue, useRef, useState, type ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { CopyButton } from '../controls/CopyButton';
import { useOwnTask } from '../page/use-own-task';
import { sectionsOf } from './sections';

const PLUGINS = [remarkGfm];

/** Up to this length, a section parses in less time than a frame takes. */
const QUICK_LENGTH = 4000;

/** A longer reply is a model that repeats itself. Parsing all of it would hold the page up for many seconds. */
const MAX_PARSED_LENGTH = 60_000;

/** A relative address would lead into this app, and other schemes can run code. */
function safeUrl(url: string): string | null {
  return /^(https?:\/\/|mailto:)/i.test(url) ? url : null;
}

function Link({
  href,
  children,
}: {
  readonly href?: string;
  readonly children?: ReactNode;
}): ReactNode {
  if (!href) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

function CodeBlock({ children }: { readonly children?: ReactNode }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  // Pasted into a shell, a last line break would run the line unread.
  const code = (): string => block.current?.textContent.replace(/\n$/, '') ?? '';
  return (
    <div className="copyable">
      <pre ref={block} tabIndex={0}>
        {children}
      </pre>
      <CopyButton label="Copy code" text={code} />
    </div>
  );
}

const COMPONENTS: Components = {
  a: Link,
  // Loading an image would send its address, and whatever a model put in it, to a stranger.
  img: ({ src, alt }) => <Link href={src}>[image{alt && `: ${alt}`}]</Link>,
  pre: CodeBlock,
};

const Parsed = memo(function Parsed({ text }: { readonly text: string }): ReactNode {
  return (
    <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS} urlTransform={safeUrl}>
      {text}
    </ReactMarkdown>
  );
});

/** A long one gives way to typing. Short ones do not, or they would pile up and be parsed at once. */
function Section({ text }: { readonly text: string }): ReactNode {
  const deferred = useDeferredValue(text);
  return <Parsed text={text.length > QUICK_LENGTH ? deferred : text} />;
}

/** Plain text while it `waits` to be parsed. The browser lays it out only when it is near the view. */
function LaterSection({
  text,
  waits,
}: {
  readonly text: string;
  readonly waits: boolean;
}): ReactNode {
  return (
    <div className="prose-section">
      {useOwnTask(waits) ? <Section text={text} /> : <p className="verbatim">{text}</p>}
    </div>
  );
}

/** Untrusted Markdown. HTML in it is shown as text. */
export function Markdown({ text }: { readonly text: string }): ReactNode {
  const sections = sectionsOf(text.slice(0, MAX_PARSED_LENGTH));
  if (text.length > MAX_PARSED_LENGTH) sections.pop();
  const rest = text.slice(sections.reduce((sum, { length }) => sum + length, 0));
  // A stream brings its sections one at a time, but a finished text brings them all at once.
  const [countAtFirst] = useState(sections.length);
  return (
    <>
      {sections.map((section, index) =>
        index === 0 ? (
          <Section key={index} text={section} />
        ) : (
          <LaterSection key={index} text={section} waits={index < countAtFirst} />
        ),
      )}
      {rest && <p className="verbatim">{rest}</p>}
    </>
  );
}
