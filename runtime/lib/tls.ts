// `node:tls`.

import { cipherNames } from "ingot:tls";
import type { Listener } from "./internal/emitter.ts";
import { defineLazy } from "./internal/objects.ts";
import { checkServerIdentity } from "./internal/tls/certificate.ts";
import {
  type ContextOptions,
  defaults,
  getCACertificates,
  SecureContext,
  setDefaultCACertificates,
  setDefaultVersion,
} from "./internal/tls/context.ts";
import { type SecureServerOptions, Server } from "./internal/tls/server.ts";
import { connect, opensslCipherName, TLSSocket } from "./internal/tls/socket.ts";

const tls = {
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  DEFAULT_CIPHERS: cipherNames().map(opensslCipherName).join(":"),
  DEFAULT_ECDH_CURVE: "auto",
  get DEFAULT_MIN_VERSION(): string {
    return defaults.minVersion;
  },
  set DEFAULT_MIN_VERSION(version: string) {
    setDefaultVersion("minVersion", version);
  },
  get DEFAULT_MAX_VERSION(): string {
    return defaults.maxVersion;
  },
  set DEFAULT_MAX_VERSION(version: string) {
    setDefaultVersion("maxVersion", version);
  },
  getCiphers: () =>
    cipherNames()
      .map((name) => opensslCipherName(name).toLowerCase())
      .sort(),
  getCACertificates,
  setDefaultCACertificates,
  checkServerIdentity,
  createSecureContext: (options?: ContextOptions | null) => new SecureContext(options ?? {}),
  SecureContext,
  TLSSocket,
  Server,
  createServer: (options?: SecureServerOptions | Listener, listener?: Listener) => new Server(options, listener),
  connect,
};

export default defineLazy(tls, () => ({ rootCertificates: Object.freeze(getCACertificates("bundled")) }), [
  "rootCertificates",
]);
