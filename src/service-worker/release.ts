// A release is one build of the app. The build, the page and the service worker share these names.

/** The `<meta>` of `index.html` that holds the release's id. */
export const RELEASE_META = 'sandlark-release';

/** Where the list of a release's assets lies, relative to the app's own address. */
export function listPathOf(release: string): string {
  return `assets/release-${release}.json`;
}

/** The id that the text of an `index.html` holds. */
export function releaseIn(html: string): string | undefined {
  return new RegExp(`${RELEASE_META}"? content="?(\\w+)`).exec(html)?.[1];
}

/** Starts the name of a large asset that few need. It joins the offline copy only once it is used. */
export const ON_USE = 'on-use-';

/** Each open tab holds a lock of this prefix and its release's id. */
export const IN_USE = 'sandlark-release/';

/** Several copies of the app may share an origin, each under a path of its own. */
export function cacheNameOf(scope: string): string {
  return `sandlark ${scope}`;
}
