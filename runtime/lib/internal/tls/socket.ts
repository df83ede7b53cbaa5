// `tls.TLSSocket` and `tls.connect`.

import native from "ingot:tls";
import type { Facts, Session, Verdict } from "ingot:tls";
import { callable } from "../callable.ts";
import { codedError, invalidArgValue, notImplemented } from "../errors.ts";
import { isIP, normalizeArguments } from "../net/addresses.ts";
import type { ConnectOptions } from "../net/connect.ts";
import { Socket, type SocketOptions } from "../net/socket.ts";
import { validateFunction, validateString, validateUint32 } from "../validate.ts";
import { type Certificate, checkServerIdentity, isSelfIssued, parseCertificate } from "./certificate.ts";
import { contextFor, type ContextOptions, firstCertificate, type SecureContext } from "./context.ts";
import { type SecureOwner, SecureTransport } from "./transport.ts";

export interface SecureOptions extends ContextOptions, SocketOptions, ConnectOptions {
  socket?: Socket;
  isServer?: boolean;
  secureContext?: SecureContext;
  servername?: string;
  requestCert?: boolean;
  rejectUnauthorized?: boolean;
  ALPNProtocols?: (string | Uint8Array)[] | Uint8Array;
  SNICallback?(name: string, callback: (error: Error | null, context?: SecureContext | null) => void): void;
  checkServerIdentity?(host: string, certificate: Certificate): Error | undefined;
}

/** From a list, or from the form on the wire, where each name follows its length. */
function protocolsOf(given: SecureOptions["ALPNProtocols"] | null): (string | Uint8Array)[] {
  if (!(given instanceof Uint8Array)) return given ?? [];
  const names: Uint8Array[] = [];
  for (let at = 0; at < given.length; at += given[at] + 1) names.push(given.subarray(at + 1, at + 1 + given[at]));
  return names;
}

/** OpenSSL's code and words for why a chain is not trusted. */
function distrust(verdict: Verdict, chain: Buffer[]): [code: string, message: string] | undefined {
  if (verdict === "listed" && isSelfIssued(chain[0])) {
    const { valid_from, valid_to } = parseCertificate(chain[0]);
    verdict = !(Date.now() >= Date.parse(valid_from!))
      ? "early"
      : !(Date.now() <= Date.parse(valid_to!))
        ? "expired"
        : "trusted";
  }
  if (verdict === "trusted") return undefined;
  if (verdict === "missing") return ["UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate"];
  if (verdict === "expired") return ["CERT_HAS_EXPIRED", "certificate has expired"];
  if (verdict === "early") return ["CERT_NOT_YET_VALID", "certificate is not yet valid"];
  if (verdict === "rejected") return ["CERT_REJECTED", "certificate rejected"];
  if (chain.length === 1 && isSelfIssued(chain[0])) return ["DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"];
  if (verdict === "forged") return ["CERT_SIGNATURE_FAILURE", "certificate signature failure"];
  if (chain.length === 1) return ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"];
  if (isSelfIssued(chain.at(-1)!)) return ["SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain"];
  return ["UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate"];
}

/** From rustls's name of a suite to the standard one. */
export function standardCipherName(name: string): string {
  return name.replace("TLS13_", "TLS_");
}

export function opensslCipherName(name: string): string {
  if (name.startsWith("TLS13_")) return standardCipherName(name);
  return name
    .slice("TLS_".length)
    .replace("WITH_", "")
    .replace("AES_", "AES")
    .replace("POLY1305_SHA256", "POLY1305")
    .replaceAll("_", "-");
}

export class SecureConnection extends Socket implements SecureOwner {
  declare encrypted: boolean;
  declare authorized: boolean;
  declare authorizationError: string | null;
  declare secureConnecting: boolean;
  declare servername: string | false | null;
  declare alpnProtocol: string | false | null;
  declare _secureEstablished: boolean;
  declare _tlsOptions: SecureOptions;
  declare _context: SecureContext;
  declare _session: Session;
  declare _facts: Facts | undefined;
  declare _parent: Socket;

  connect(...args: unknown[]): this {
    const [options, callback] = normalizeArguments<ConnectOptions>(args);
    if (callback !== null) this.once("connect", callback);
    this._tlsOptions = { ...options, ...this._tlsOptions };
    this.connecting = true;
    this._parent.connect(options);
    return this;
  }

  /** Nothing may pass the stream's queue before the peer is trusted. */
  _writeFramed(...args: Parameters<Socket["_writeFramed"]>): boolean {
    return this._secureEstablished && super._writeFramed(...args);
  }

  _onHello(): void {
    const { SNICallback, ALPNProtocols, requestCert } = this._tlsOptions;
    const transport = this._handle as SecureTransport;
    const name = native.describeSession(this._session).servername;
    const proceed = (error: Error | null, context?: SecureContext | null) => {
      if (this.destroyed) return;
      if (error) return this._onFailure(error);
      this._context = context ?? this._context;
      transport.attempt(() =>
        native.accept(this._session, this._context.context, protocolsOf(ALPNProtocols), !!requestCert),
      );
      transport.resumeHandshake();
    };
    this.servername = name ?? false;
    if (name !== undefined && SNICallback) SNICallback.call(this, name, proceed);
    else proceed(null);
  }

  _onHandshake(): void {
    const options = this._tlsOptions;
    const facts = (this._facts = native.describeSession(this._session));
    this.alpnProtocol = facts.alpn ?? false;
    if (!options.isServer || options.requestCert) {
      const error = this._findDistrust(facts);
      this.authorized = error === undefined;
      this.authorizationError = error === undefined ? null : (error.code ?? error.message);
      if (error !== undefined && options.rejectUnauthorized !== false) return this._onFailure(error);
    }
    this._secureEstablished = true;
    this.secureConnecting = false;
    if (!options.isServer) this.emit("secureConnect");
    this.emit("secure");
  }

  _findDistrust({ certificates }: Facts): (Error & { code?: string }) | undefined {
    const options = this._tlsOptions;
    try {
      const problem = distrust(native.verify(this._session, this._context.context), certificates);
      if (problem !== undefined) return Object.assign(new Error(problem[1]), { code: problem[0] });
      const host = options.servername || options.host || this._parent._host || "localhost";
      return options.isServer
        ? undefined
        : (options.checkServerIdentity ?? checkServerIdentity)(host, this.getPeerCertificate(true)!) || undefined;
    } catch (error) {
      return error as Error;
    }
  }

  _onFailure(error: Error): void {
    this.destroy(error);
  }

  getPeerCertificate(isDetailed?: boolean): Certificate | null {
    if (this.destroyed) return null;
    const ders = this._facts?.certificates.slice(0, isDetailed ? Infinity : 1) ?? [];
    const chain = ders.map(parseCertificate);
    for (const [index, certificate] of isDetailed ? chain.entries() : []) {
      const issuer = isSelfIssued(ders[index]) ? certificate : chain[index + 1];
      if (issuer !== undefined) certificate.issuerCertificate = issuer;
    }
    return chain[0] ?? {};
  }

  getCertificate(): Certificate | null {
    const der = firstCertificate(this._context._chain);
    return this.destroyed ? null : der === undefined ? {} : parseCertificate(der);
  }

  getCipher(): object | undefined {
    const { cipher, protocol } = this._facts ?? {};
    return cipher === undefined
      ? undefined
      : { name: opensslCipherName(cipher), standardName: standardCipherName(cipher), version: protocol };
  }

  getProtocol(): string | null {
    return this.destroyed ? null : (this._facts?.protocol ?? "unknown");
  }

  exportKeyingMaterial(length: number, label: string, context?: Uint8Array): Buffer {
    validateUint32(length, "length", true);
    validateString(label, "label");
    if (!this._secureEstablished)
      throw codedError(Error, "ERR_TLS_INVALID_STATE", "TLS socket connection must be securely established");
    return native.exportKeyingMaterial(this._session, length, label, context);
  }

  // Sessions are never resumed, and rustls never renegotiates.
  getSession(): undefined {}

  setSession(): void {}

  isSessionReused(): boolean {
    return false;
  }

  disableRenegotiation(): void {}

  renegotiate(): never {
    throw notImplemented("TLS renegotiation");
  }
}

export type TLSSocket = SecureConnection;

export const TLSSocket = callable(SecureConnection, function TLSSocket(given?: Socket, options: SecureOptions = {}) {
  const { noDelay, keepAlive, keepAliveInitialDelay, highWaterMark, signal, blockList, servername, isServer } = options;
  const carrier = given ?? new Socket({ blockList });
  const context = contextFor(options);
  const session = isServer
    ? native.listen()
    : native.connect(context.context, servername || undefined, protocolsOf(options.ALPNProtocols));
  Socket.call(this, {
    allowHalfOpen: given?.allowHalfOpen ?? options.allowHalfOpen,
    noDelay,
    keepAlive,
    keepAliveInitialDelay,
    highWaterMark,
    signal,
  });
  this.encrypted = this.secureConnecting = true;
  this.authorized = this._secureEstablished = false;
  this.authorizationError = this.alpnProtocol = null;
  this.servername = isServer ? null : servername || false;
  this._tlsOptions = options;
  this._context = context;
  this._session = session;
  this._facts = undefined;
  this._parent = carrier;
  this.connecting = given === undefined || !!given.connecting;

  // The end of input is this socket's to act on, and it still has its own end to send.
  carrier.allowHalfOpen = true;
  carrier.on("error", (error) => this._onFailure(error)).on("close", () => this._readableState.ended || this.destroy());
  carrier.on("lookup", (...args) => this.emit("lookup", ...args));
  const start = () => {
    this._adopt(new SecureTransport(session, carrier, this));
    this.read(0);
  };
  if (!this.connecting) return start();
  carrier.once("connect", () => {
    start();
    this._onConnected();
  });
  this.once("close", () => carrier.destroy());
});

export function connect(...args: unknown[]): TLSSocket {
  const [endpoint, callback] = normalizeArguments<SecureOptions>(args);
  const extra = args.slice(1).find((argument) => typeof argument === "object");
  const options: SecureOptions = { ...endpoint, ...extra, isServer: false };
  options.rejectUnauthorized ??= process.env.NODE_TLS_REJECT_UNAUTHORIZED !== "0";
  if (options.checkServerIdentity !== undefined)
    validateFunction(options.checkServerIdentity, "options.checkServerIdentity");
  if (options.servername && isIP(options.servername)) {
    throw invalidArgValue(
      "options.servername",
      options.servername,
      "Setting the TLS ServerName to an IP address is not permitted.",
    );
  }
  const socket = new TLSSocket(options.socket, options);
  if (callback !== null) socket.once("secureConnect", callback);
  if (options.timeout) socket.setTimeout(options.timeout);
  return options.socket ? socket : socket.connect(options);
}
