// `https.Agent`.

import { callable } from "../callable.ts";
import { Agent as PlainAgent, type AgentOptions } from "../http/agent.ts";
import type { RequestOptions } from "../http/request.ts";
import { connect, type SecureOptions, type TLSSocket } from "./socket.ts";

/** A connection is reused only for requests that agree on whom it trusts and on who it says it is. */
const DISTINGUISHING = [
  "ca",
  "cert",
  "key",
  "rejectUnauthorized",
  "servername",
  "minVersion",
  "maxVersion",
  "secureProtocol",
] as const;

const numbers = new WeakMap<object, number>();
let lastNumber = 0;

function numberOf(object: object | undefined): number | "" {
  if (!object) return "";
  if (!numbers.has(object)) numbers.set(object, ++lastNumber);
  return numbers.get(object)!;
}

class SecurePool extends PlainAgent {
  createConnection(options: RequestOptions): TLSSocket {
    return connect(options);
  }

  getName(options: RequestOptions & Omit<SecureOptions, keyof RequestOptions> = {}): string {
    const identities = [options.secureContext, options.checkServerIdentity].map(numberOf);
    return [super.getName(options), ...DISTINGUISHING.map((name) => options[name] ?? ""), ...identities].join(":");
  }
}

export const SecureAgent = callable(SecurePool, function Agent(options?: AgentOptions) {
  if (!(this instanceof SecurePool)) return Reflect.construct(Agent, [options]);
  PlainAgent.call(this, { defaultPort: 443, protocol: "https:", ...options });
});
