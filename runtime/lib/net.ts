// `node:net`.

import type { Listener } from "./internal/emitter.ts";
import { isIP, normalizeArguments } from "./internal/net/addresses.ts";
import { BlockList, SocketAddress } from "./internal/net/block-list.ts";
import { defaults } from "./internal/net/connect.ts";
import { Server, type ServerOptions } from "./internal/net/server.ts";
import { connect, Socket } from "./internal/net/socket.ts";
import { validateBoolean, validateInt32 } from "./internal/validate.ts";

export default {
  _normalizeArgs: normalizeArguments,
  BlockList,
  SocketAddress,
  connect,
  createConnection: connect,
  createServer: (options?: ServerOptions | Listener, listener?: Listener) => new Server(options, listener),
  isIP,
  isIPv4: (text: unknown) => isIP(text) === 4,
  isIPv6: (text: unknown) => isIP(text) === 6,
  Server,
  Socket,
  Stream: Socket,
  getDefaultAutoSelectFamily: () => defaults.autoSelectFamily,
  setDefaultAutoSelectFamily(value: unknown): void {
    validateBoolean(value, "value");
    defaults.autoSelectFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () => defaults.attemptTimeout,
  setDefaultAutoSelectFamilyAttemptTimeout(value: unknown): void {
    validateInt32(value, "value", 1);
    defaults.attemptTimeout = Math.max(value, 10);
  },
};
