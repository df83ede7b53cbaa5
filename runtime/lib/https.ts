// `node:https`.

import { callable } from "./internal/callable.ts";
import type { Listener } from "./internal/emitter.ts";
import { type Agent, GLOBAL_AGENT_OPTIONS } from "./internal/http/agent.ts";
import { ClientRequest, normalizeRequest } from "./internal/http/request.ts";
import { addHttp, HttpServer, type ServerOptions } from "./internal/http/server.ts";
import type { Socket } from "./internal/net/socket.ts";
import { SecureAgent } from "./internal/tls/agent.ts";
import { type SecureServerOptions, Server as TlsServer } from "./internal/tls/server.ts";

type Options = ServerOptions & SecureServerOptions;

class HttpsServer extends TlsServer {}
const { close, closeAllConnections, closeIdleConnections, setTimeout } = HttpServer.prototype;
Object.assign(HttpsServer.prototype, { close, closeAllConnections, closeIdleConnections, setTimeout });

const Server = callable(HttpsServer, function Server(given?: Options | Listener | null, listener?: Listener) {
  if (!(this instanceof HttpsServer)) return Reflect.construct(Server, [given, listener]);
  if (typeof given === "function") [given, listener] = [null, given];
  const options = given ?? {};
  TlsServer.call(this, { noDelay: true, ALPNProtocols: ["http/1.1"], ...options });
  addHttp(this as unknown as HttpServer, options, "secureConnection", listener);
  this.on("tlsClientError", (error: Error, socket: Socket) => this.emit("clientError", error, socket));
});

function request(...args: unknown[]): ClientRequest {
  const [options, callback] = normalizeRequest(args);
  return new ClientRequest({ ...options, _defaultAgent: https.globalAgent }, callback);
}

const https = {
  Agent: SecureAgent,
  globalAgent: new SecureAgent(GLOBAL_AGENT_OPTIONS) as Agent,
  Server,
  createServer: (options?: Options | Listener, listener?: Listener) => new Server(options, listener),
  get: (...args: unknown[]): ClientRequest => request(...args).end(),
  request,
};

export default https;
