/** One thing that the service worker does. It gives `null` for a request that is not its own. */
export type Route = (request: Request, scope: string) => Response | Promise<Response> | null;
