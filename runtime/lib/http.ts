// `node:http`.

import { classifyName, isFieldValue, methods } from "ingot:http";
import type { Listener } from "./internal/emitter.ts";
import { Agent, shared } from "./internal/http/agent.ts";
import { toFieldText, validateHeaderName } from "./internal/http/fields.ts";
import { IncomingMessage } from "./internal/http/incoming.ts";
import { OutgoingMessage } from "./internal/http/outgoing.ts";
import { limits } from "./internal/http/reader.ts";
import { ClientRequest } from "./internal/http/request.ts";
import { ServerResponse } from "./internal/http/response.ts";
import { connectionListener, Server, type ServerOptions } from "./internal/http/server.ts";
import { STATUS_CODES } from "./internal/http/status-codes.ts";
import { defineLazy } from "./internal/objects.ts";
import { validateInteger } from "./internal/validate.ts";

const events = () =>
  require<typeof import("./internal/web-events.ts")>("./internal/web-events.ts", ["CloseEvent", "MessageEvent"]);

const http = {
  _connectionListener: connectionListener,
  METHODS: [...methods],
  STATUS_CODES,
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer: (options?: ServerOptions | Listener, listener?: Listener) => new Server(options, listener),
  isValidHeaderName: (name: unknown) => classifyName(name) >= 0,
  isValidHeaderValue: (value: unknown) => value !== undefined && isFieldValue(`${value}`),
  validateHeaderName,
  validateHeaderValue: (name: string, value: unknown) => void toFieldText(name, value),
  get: (...args: unknown[]) => new ClientRequest(...args).end(),
  request: (...args: unknown[]) => new ClientRequest(...args),
  // Parsers are cheap, and none is kept.
  setMaxIdleHTTPParsers: (count: unknown): void => validateInteger(count, "max", 1),
  maxHeaderSize: limits.maxHeaderSize,
  get globalAgent(): Agent {
    return shared.agent;
  },
  set globalAgent(agent: Agent) {
    shared.agent = agent;
  },
};

export default defineLazy(http, events, ["CloseEvent", "MessageEvent"]);
