// `tls.Server`.

import { callable } from "../callable.ts";
import type { Listener } from "../emitter.ts";
import { codedError } from "../errors.ts";
import { Server as NetServer, type ServerOptions } from "../net/server.ts";
import type { Socket } from "../net/socket.ts";
import { connectionReset } from "../system-errors.ts";
import { validateObject } from "../validate.ts";
import { type ContextOptions, SecureContext } from "./context.ts";
import { type SecureOptions, TLSSocket } from "./socket.ts";

export type SecureServerOptions = SecureOptions & ServerOptions & { handshakeTimeout?: number };

class SecureServer extends NetServer {
  declare requestCert: boolean;
  declare rejectUnauthorized: boolean;
  declare ALPNProtocols: SecureOptions["ALPNProtocols"];
  declare _SNICallback: SecureOptions["SNICallback"];
  declare _handshakeTimeout: number;
  declare _sharedCreds: SecureContext;
  /** The latest first, each with the labels of its name. */
  declare _contexts: [string[], SecureContext][];

  setSecureContext(options: ContextOptions): void {
    validateObject(options, "options");
    this._sharedCreds = new SecureContext(options);
  }

  addContext(name: string, context: SecureContext | ContextOptions): void {
    if (!name)
      throw codedError(
        Error,
        "ERR_TLS_REQUIRED_SERVER_NAME",
        '"servername" is required parameter for Server.addContext',
      );
    this._contexts.unshift([
      name.toLowerCase().split("."),
      context instanceof SecureContext ? context : new SecureContext(context),
    ]);
  }
}

function contextNamed(server: SecureServer, name: string): SecureContext | undefined {
  const labels = name.split(".");
  const matches = (wanted: string[]) =>
    wanted.length === labels.length && wanted.every((label, index) => label === "*" || label === labels[index]);
  return server._contexts.find(([wanted]) => matches(wanted))?.[1];
}

function secure(this: SecureServer, carrier: Socket): void {
  const { requestCert, rejectUnauthorized, ALPNProtocols, highWaterMark } = this;
  const SNICallback = this._SNICallback ?? ((name, callback) => callback(null, contextNamed(this, name)));
  const socket = new TLSSocket(carrier, {
    isServer: true,
    secureContext: this._sharedCreds,
    requestCert,
    rejectUnauthorized,
    ALPNProtocols,
    SNICallback,
    highWaterMark,
  });
  const timer = setTimeout(
    () => socket.destroy(codedError(Error, "ERR_TLS_HANDSHAKE_TIMEOUT", "TLS handshake timeout")),
    this._handshakeTimeout,
  ).unref();
  const report = (error: Error & { code?: string }) =>
    this.emit("tlsClientError", error.code === "ECONNRESET" ? connectionReset("socket hang up") : error, socket);
  socket.server = this;
  socket.on("error", report).once("close", () => clearTimeout(timer));
  socket.once("secure", () => {
    clearTimeout(timer);
    socket.removeListener("error", report);
    this.emit("secureConnection", socket);
  });
}

export const Server = callable(
  SecureServer,
  function Server(given?: SecureServerOptions | Listener | null, listener?: Listener) {
    if (!(this instanceof SecureServer)) return Reflect.construct(Server, [given, listener]);
    if (typeof given === "function") [given, listener] = [null, given];
    const options = given ?? {};
    this.setSecureContext(options);
    NetServer.call(this, options, secure);
    this.requestCert = options.requestCert === true;
    this.rejectUnauthorized = options.rejectUnauthorized !== false;
    this.ALPNProtocols = options.ALPNProtocols;
    this._SNICallback = options.SNICallback;
    this._handshakeTimeout = options.handshakeTimeout || 120_000;
    this._contexts = [];
    if (listener) this.on("secureConnection", listener);
  },
);
