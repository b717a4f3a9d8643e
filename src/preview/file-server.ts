// Serves a project that is a site of plain files, with no program running.
import { lookup as mediaTypeOf } from 'mrmime';
import type { Bytes } from '../base/hash';
import { joinPath, ownerOf, parentOf, segmentsOf } from '../fs/paths';
import { resolvePath } from '../fs/resolve';
import { lookup, walk } from '../fs/tree';
import type { Snapshot } from '../fs/snapshot';
import type { ServerResponse } from '../runtime/port';
import type { Sandbox } from '../shell/sandbox';

const PAGE = /\.html?$/i;
const MAX_LISTED = 200;
const REASONS = { 200: 'OK', 302: 'Found', 403: 'Forbidden', 404: 'Not Found' };

export interface Site {
  readonly snapshot: Snapshot;
  readonly mounts: Pick<Sandbox, 'readOwned'>;
  /** Whether a rule keeps a file from the agent, who can read whatever a page shows. */
  readonly isGuarded: (path: string) => boolean;
}

/** @param from The path of the page that asks. */
export async function serveFile(site: Site, target: string, from: string): Promise<ServerResponse> {
  const { tree } = site.snapshot;
  const { pathname, search } = new URL(`http://site${target}`);
  const wanted = fileOf(pathname);
  // A site may lie in a folder, such as `dist`, and name its files from there.
  const roots = ['', ...foldersAbove(fileOf(from.replace(/[^/]*([?#].*)?$/, ''))), 'public'];

  for (const root of roots) {
    const written = joinPath(root, wanted);
    const isFolder = lookup(tree, written)?.kind === 'directory';
    for (const name of isFolder
      ? [joinPath(written, 'index.html')]
      : [written, `${written}.html`]) {
      const path = resolvePath(tree, name);
      const body = await read(site, path);
      if (!body) continue;
      if ([name, path].some((each) => isHidden(each) || site.isGuarded(each)))
        return page(403, `<p>${escaped(name)} is hidden, or under a rule, so it is not served.`);
      // A page's relative links start from its own folder.
      const own = urlPathOf(written) + (isFolder && written ? '/' : '');
      if (PAGE.test(name) && (root || (isFolder && !pathname.endsWith('/'))))
        return respond(302, { location: own + search }, new Uint8Array());
      return respond(200, { 'content-type': mediaTypeOf(name) ?? 'text/plain' }, body);
    }
  }
  return wanted ? page(404, `<p>The project has no ${escaped(wanted)}.`) : listPages(site);
}

async function read({ snapshot, mounts }: Site, path: string): Promise<Bytes | null> {
  if (ownerOf(path) === 'runtime') {
    const owned = await mounts.readOwned(path);
    return owned?.kind === 'file' ? owned.bytes : null;
  }
  const node = lookup(snapshot.tree, path);
  return node?.kind === 'file' ? snapshot.read(node.hash) : null;
}

function listPages({ snapshot, isGuarded }: Site): ServerResponse {
  const links = [...walk(snapshot.tree)]
    .filter(([path]) => PAGE.test(path) && !isHidden(path) && !isGuarded(path))
    .slice(0, MAX_LISTED)
    .map(([path]) => `<li><a href="${urlPathOf(path)}">${escaped(path)}</a>`);
  if (links.length === 0) return page(404, '<p>The project has no HTML file.');
  return page(200, `<p>The project has no index.html at its root. Its pages:<ul>${links.join('')}`);
}

function fileOf(pathname: string): string {
  const names = segmentsOf(pathname).map((name) => {
    try {
      return decodeURIComponent(name);
    } catch {
      return name;
    }
  });
  return names.join('/');
}

function urlPathOf(path: string): string {
  return `/${segmentsOf(path).map(encodeURIComponent).join('/')}`;
}

function foldersAbove(folder: string): string[] {
  return folder ? [folder, ...foldersAbove(parentOf(folder))] : [];
}

function isHidden(path: string): boolean {
  return segmentsOf(path).some((name) => name.startsWith('.'));
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function page(status: keyof typeof REASONS, body: string): ServerResponse {
  const html = `<!doctype html><body style="font: 14px/1.6 system-ui; margin: 24px">${body}`;
  return respond(status, { 'content-type': 'text/html' }, new TextEncoder().encode(html));
}

function respond(
  status: keyof typeof REASONS,
  headers: ServerResponse['headers'],
  body: Bytes,
): ServerResponse {
  // A view would bring its whole buffer along, with other files in it.
  return { status, statusText: REASONS[status], headers, body: body.slice() };
}
