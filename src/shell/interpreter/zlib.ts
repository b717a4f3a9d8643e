// Stands in for `node:zlib`, which just-bash imports for commands of its own that are never run here.
// See the alias in `vite.config.ts`.

function unused(): never {
  throw new Error("just-bash's own gzip is not in use.");
}

export const constants = {};
export { unused as gunzipSync, unused as gzipSync };
