import { remoteBrowser, serveBrowser } from '../../src/preview/browser';
import { browserOn } from '../../src/preview/driver';
import { Preview } from '../../src/preview/preview';
import { adaptContainer } from '../../src/runtime/webcontainer/adapter';
import css from '../../src/ui/preview/box.css?inline';

/** The preview on the WebContainer adapter, over the little of the vendor's API that it uses. */
export async function previewOnWebContainer(
  url: string,
  setPreviewScript: (code: string) => void,
  request,
) {
  document.head.appendChild(document.createElement('style')).append(css);
  const portListeners = [];
  const container = {
    workdir: '/home/sandlark',
    fs: { mkdir: async () => {}, writeFile: async () => {}, watch: () => ({ close() {} }) },
    on: (event, listener) => void (event === 'port' && portListeners.push(listener)),
    setPreviewScript,
  };
  const preview = new Preview();
  preview.attach(Object.assign(await adaptContainer(container as never), { request }));
  preview.setProject({ id: 'project', serve: () => Promise.reject(new Error('No files.')) });
  for (const listener of portListeners) listener(3000, 'open', url);

  const browser = remoteBrowser(serveBrowser(async () => browserOn(preview)));
  return (action) => browser(action, new AbortController().signal);
}
