// An OAuth 2.1 authorisation server, and a door that admits only its tokens to an MCP server. Each
// has an origin of its own, and refuses what the MCP specification has a real one refuse.
import { createHash, randomUUID } from 'node:crypto';
import { request as forward, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './loopback';

const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-headers': '*, authorization',
  'access-control-allow-methods': '*',
  'access-control-expose-headers': 'www-authenticate, mcp-session-id',
};

const send = (response: ServerResponse, status: number, body: object) =>
  void response
    .writeHead(status, { ...CORS, 'content-type': 'application/json' })
    .end(JSON.stringify(body));

/** @param target The URL of an MCP server that asks for nothing itself. */
export async function startProtected(target: string) {
  const codes = new Map<string, Record<string, string>>();
  /** What each token was granted. */
  const access = new Map<string, { scope: string }>();
  const refresh = new Map<string, { scope: string; client_id: string }>();

  function tokensFor(asked: Record<string, string>) {
    const code = codes.get(asked.code);
    codes.delete(asked.code);
    const challenge = createHash('sha256')
      .update(asked.code_verifier ?? '')
      .digest('base64url');
    const isProven = code?.code_challenge === challenge && code.redirect_uri === asked.redirect_uri;
    const grant =
      asked.grant_type === 'refresh_token' ? refresh.get(asked.refresh_token) : isProven && code;
    // A public client's refresh token is good for one use.
    refresh.delete(asked.refresh_token);
    if (!grant || grant.client_id !== asked.client_id || asked.resource !== server.url) return null;
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    const { scope, client_id } = grant;
    access.set(access_token, { scope });
    refresh.set(refresh_token, { scope, client_id });
    return { access_token, refresh_token, scope, token_type: 'Bearer', expires_in: 3600 };
  }

  /** Where the user is sent back to, on allowing it or not. */
  function decide(address: string, isAllowed = true) {
    const asked = Object.fromEntries(new URL(address).searchParams);
    const isSound =
      server.clients.get(asked.client_id)?.includes(asked.redirect_uri) &&
      asked.response_type === 'code' &&
      asked.code_challenge_method === 'S256' &&
      asked.resource === server.url;
    if (!isSound) return null;
    const code = randomUUID();
    if (isAllowed) codes.set(code, asked);
    const answer = isAllowed ? { code } : { error: 'access_denied' };
    const query = new URLSearchParams({ ...answer, state: asked.state, iss: issuer.origin });
    return new URL(`${asked.redirect_uri}?${query}`);
  }

  const issuer = await listen(async (request, response) => {
    const url = new URL(request.url, issuer.origin);
    const body = await text(request);
    if (request.method === 'OPTIONS') return response.writeHead(204, CORS).end();
    server.seen.push({ path: url.pathname, headers: request.headers });
    if (server.isDown) return send(response, 503, { error: 'temporarily_unavailable' });
    switch (url.pathname) {
      case '/.well-known/oauth-authorization-server':
        return send(response, 200, {
          issuer: issuer.origin,
          authorization_endpoint: `${issuer.origin}/authorize`,
          token_endpoint: `${issuer.origin}/token`,
          registration_endpoint: `${issuer.origin}/register`,
          response_types_supported: ['code'],
          code_challenge_methods_supported: ['S256'],
          token_endpoint_auth_methods_supported: ['none'],
          authorization_response_iss_parameter_supported: true,
          ...server.metadata,
        });
      case '/register': {
        const [client, client_id] = [JSON.parse(body), randomUUID()];
        server.clients.set(client_id, client.redirect_uris);
        return send(response, 201, { ...client, client_id });
      }
      case '/authorize': {
        const [allow, deny] = [decide(url.href), decide(url.href, false)];
        if (!allow) return send(response, 400, { error: 'invalid_request' });
        const link = (to: URL, name: string) =>
          `<a href="${to.href.replaceAll('&', '&amp;')}">${name}</a>`;
        return response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(`${link(allow, 'Allow')} ${link(deny, 'Deny')}`);
      }
      case '/token': {
        const tokens = tokensFor(Object.fromEntries(new URLSearchParams(body)));
        return tokens
          ? send(response, 200, tokens)
          : send(response, 400, { error: 'invalid_grant' });
      }
      default:
        return send(response, 404, {});
    }
  });

  const door = await listen((request, response) => {
    const { method, url: path, headers } = request;
    if (method === 'OPTIONS') return response.writeHead(204, CORS).end();
    // It is not at the well-known place, so only the challenge leads to it.
    if (path === '/about') {
      return send(response, 200, { resource: server.url, authorization_servers: [issuer.origin] });
    }
    if (path.startsWith('/.well-known/')) return send(response, 404, {});
    const grant = access.get(headers.authorization?.replace('Bearer ', ''));
    if (!grant?.scope.split(' ').includes(server.scope)) {
      const error = grant ? 'insufficient_scope' : 'invalid_token';
      const challenge = `Bearer error="${error}", resource_metadata="${door.origin}/about", scope="${server.scope}"`;
      return response
        .writeHead(grant ? 403 : 401, { ...CORS, 'www-authenticate': challenge })
        .end();
    }
    const onward = forward(new URL(path, target), { method, headers }, (answer) => {
      response.writeHead(answer.statusCode, { ...answer.headers, ...CORS }).flushHeaders();
      answer.on('error', () => response.destroy()).pipe(response);
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward.on('error', () => response.destroy()));
  });

  const server = {
    url: door.origin + new URL(target).pathname,
    issuer: issuer.origin,
    /** The one that every request needs. */
    scope: 'read',
    /** Takes the place of fields of the authorisation server's metadata. */
    metadata: {},
    isDown: false,
    /** Each one's redirect URLs. */
    clients: new Map<string, string[]>(),
    /** The authorisation server's requests. */
    seen: [],
    decide,
    expire: () => access.clear(),
    revoke: () => [access, refresh].forEach((tokens) => tokens.clear()),
    close: () => [issuer, door].forEach((each) => each.close()),
  };
  return server;
}
