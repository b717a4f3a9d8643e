// The app's one service worker. A new route is a module of this folder and an entry in this list.
import { appFiles } from './app-files';
import type { Route } from './route';
import { answerCopyRequest } from './offline-copy';
import { previewShell } from './preview-shell';

declare const self: ServiceWorkerGlobalScope;

/** The first that takes a request answers it. What none takes goes to the network as usual. */
const ROUTES: readonly Route[] = [previewShell, appFiles];

self.addEventListener('install', () => void self.skipWaiting());

// A tab on its first visit needs the offline copy too.
self.addEventListener('activate', (event) => event.waitUntil(self.clients.claim()));

self.addEventListener('message', (event) => {
  event.waitUntil(answerCopyRequest(event, self.registration.scope));
});

self.addEventListener('fetch', (event) => {
  for (const route of ROUTES) {
    const response = route(event.request, self.registration.scope);
    if (response) {
      event.respondWith(response);
      return;
    }
  }
});
