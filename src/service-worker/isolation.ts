/** Under `credentialless` the page can tell a CORS refusal from an outage. Safari lacks it. */
export function embedderPolicyFor(userAgent: string): string {
  const isWebKit = userAgent.includes('Safari/') && !userAgent.includes('Chrome/');
  return isWebKit ? 'require-corp' : 'credentialless';
}

/** Both runtimes need `SharedArrayBuffer`, which only a cross-origin isolated page has. */
export function isolationHeaders(userAgent = ''): Map<string, string> {
  return new Map([
    ['Cross-Origin-Opener-Policy', 'same-origin'],
    ['Cross-Origin-Embedder-Policy', embedderPolicyFor(userAgent)],
  ]);
}

/** The response as a host with the isolation headers would have sent it. */
export function isolated(response: Response): Response {
  // A redirect cannot be read. The request that follows it comes by here too.
  if (response.type === 'opaqueredirect') return response;
  const headers = new Headers(response.headers);
  for (const [name, value] of isolationHeaders(navigator.userAgent)) {
    // A host that chose the stricter policy keeps it.
    if (!headers.get(name)?.startsWith('require-corp')) headers.set(name, value);
  }
  const { body, status, statusText } = response;
  return new Response(body, { status, statusText, headers });
}
