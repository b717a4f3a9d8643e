// An HTTP template. Each argument is encoded for the part of the request that it lands in.
import type { HttpBody } from '../../settings/custom-tools';
import { fill, placeholdersIn, textOf, type Arguments } from './placeholders';

export interface FilledRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body?: string;
}

export function requestFor(template: HttpBody, values: Arguments): FilledRequest {
  const { method } = template;
  const url = urlFor(template.url, values);
  const headers = headersFor(template.headers, values);
  const placed = [template.url, ...Object.values(template.headers)].flatMap(placeholdersIn);
  const rest = [...values].filter(([name]) => !placed.includes(name));

  if (method === 'GET' || (method === 'DELETE' && !template.body)) {
    for (const [name, value] of rest) {
      if (!url.searchParams.has(name)) url.searchParams.append(name, textOf(value));
    }
    return { method, url, headers };
  }
  if (!headers.has('content-type')) headers.set('content-type', 'application/json');
  const type = headers.get('content-type') ?? '';
  return { method, url, headers, body: bodyFor(template.body, type, values, rest) };
}

function urlFor(template: string, values: Arguments): URL {
  const [origin = ''] = /^https?:\/\/[^/?#\\\s]+(?=[/?#]|$)/i.exec(template) ?? [];
  if (placeholdersIn(origin).length > 0) {
    throw new Error('The host of the URL must be written out. Put placeholders after a / or a ?.');
  }
  if (!URL.canParse(origin)) throw new Error('The URL must start with http:// or https://.');
  if (origin.includes('@')) throw new Error('Put the login in a header, and not in the URL.');

  const filled = fill(template, (name) => encodeURIComponent(textOf(values.get(name))));
  const [path = ''] = filled.slice(origin.length).split(/[?#]/);
  // No encoding keeps these from climbing the path.
  if (path.split('/').some((segment) => /^(\.|%2e){1,2}$/i.test(segment))) {
    throw new Error('A part of the URL’s path cannot be "." or "..". Nothing was sent.');
  }
  return new URL(filled);
}

function headersFor(templates: HttpBody['headers'], values: Arguments): Headers {
  const headers = new Headers();
  for (const [header, template] of Object.entries(templates)) {
    const value = fill(template, (name) => textOf(values.get(name)));
    if (/[^\t\x20-\x7e]/.test(value)) {
      throw new Error(`The header ${header} can hold only one line of ASCII. Nothing was sent.`);
    }
    headers.set(header, value);
  }
  return headers;
}

/** @param rest The arguments that are not in the URL or a header. With no template, they are the body. */
function bodyFor(
  template: string,
  type: string,
  values: Arguments,
  rest: readonly [string, unknown][],
): string {
  const encoded = (encode: (text: string) => string): string =>
    fill(template, (name) => encode(textOf(values.get(name))));
  if (/x-www-form-urlencoded/i.test(type)) {
    const fields = rest.map(([name, value]) => [name, textOf(value)]);
    return template ? encoded(encodeURIComponent) : String(new URLSearchParams(fields));
  }
  if (!template) return JSON.stringify(Object.fromEntries(rest));
  if (/json/i.test(type)) return jsonFor(template, values);
  if (/xml|html/i.test(type)) {
    return encoded((text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`));
  }
  if (/multipart/i.test(type)) throw new Error('A multipart body cannot be a template.');
  return encoded((text) => text);
}

/** Inside a string, a placeholder is text. Outside one, it is the value itself. */
function jsonFor(template: string, values: Arguments): string {
  const strings = [...template.matchAll(/"(?:\\.|[^"\\])*"/g)];
  const json = fill(template, (name, offset) => {
    const value = values.get(name) ?? null;
    const isInString = strings.some(
      ({ index, 0: text }) => offset > index && offset < index + text.length,
    );
    return isInString ? JSON.stringify(textOf(value)).slice(1, -1) : JSON.stringify(value);
  });
  try {
    JSON.parse(json);
  } catch (cause) {
    throw new Error('The body is not JSON. Correct it, or set a Content-Type header.', { cause });
  }
  return json;
}
