// Runs in the shell page, whose opaque origin no service worker sees requests from. It stands in
// for the browser's network and storage, and then writes the project's page into the document.
import { EventSource } from 'eventsource';
import type { LoaderSetup } from '../messages';
import { Assets } from './assets';
import { Cookies } from './cookies';
import { moveTo, writePage } from './document';
import { followElements } from './elements';
import { Http } from './http';
import { Link } from './link';
import { Modules } from './modules';
import { followNavigation } from './navigation';
import { confineTo, reportRefusals } from './policy';
import { storageOf } from './storage';
import { webSocketOver } from './websocket';
import { xhrOver } from './xhr';

export function start(port: MessagePort, setup: LoaderSetup): void {
  const { destination, stored, hosts, inspector } = setup;
  confineTo(hosts);
  // Opening drops every listener, so it comes before them.
  document.open();
  moveTo(destination.path);
  (0, eval)(inspector);

  const link = new Link(port, destination.port);
  const cookies = new Cookies(storageOf(stored.cookies, link.keeper('cookies')));
  const http = new Http(link, cookies);
  const modules = new Modules(http);
  const assets = new Assets(http, modules);

  const globals = {
    fetch: http.fetch,
    EventSource,
    WebSocket: webSocketOver(http),
    XMLHttpRequest: xhrOver(http),
    localStorage: storageOf(stored.local, link.keeper('local')),
    sessionStorage: storageOf(stored.session, link.keeper('session')),
  };
  for (const [name, value] of Object.entries(globals))
    Object.defineProperty(window, name, { value, writable: true, configurable: true });
  Object.defineProperty(document, 'cookie', {
    get: () => cookies.header('script'),
    set: (cookie: string) => cookies.set(cookie, 'script'),
  });
  // Merely reading these throws here. Pages look for them first, and do without.
  Reflect.deleteProperty(Navigator.prototype, 'serviceWorker');
  Reflect.deleteProperty(window, 'caches');

  reportRefusals(link);
  followElements(assets);
  followNavigation(link);
  void writePage(destination, { link, http, assets, modules })
    .catch(reportError)
    .finally(() => document.close());
}
