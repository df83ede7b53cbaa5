// The channel for messages between a parent and a child: a line of JSON for each, as Node writes them.

import type { EventEmitter } from "../emitter.ts";
import { type Callback, codedError, invalidArgType, missingArgs, notImplemented } from "../errors.ts";
import type { Socket } from "../net/socket.ts";

export interface Endpoint {
  connected: boolean;
  channel: { ref(): unknown; unref(): unknown } | null;
  send(message: unknown, ...rest: unknown[]): boolean;
  disconnect(): void;
}

export function openChannel(target: EventEmitter & Partial<Endpoint>, socket: Socket): void {
  /** Messages wait for a listener. */
  const unheard: unknown[] = [];
  let partial = "";
  const deliver = () => {
    while (unheard.length > 0 && target.listenerCount("message") > 0)
      target.emit("message", unheard.shift(), undefined);
  };
  socket.setEncoding("utf8").on("data", (text: string) => {
    const lines = text.split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop()!;
    for (const line of lines) unheard.push(JSON.parse(line));
    deliver();
  });
  target.on("newListener", (name) => name === "message" && process.nextTick(deliver));
  // A write that fails tells its callback, and the channel then closes.
  socket
    .on("error", () => {})
    .prependListener("close", () => {
      target.connected = false;
      target.channel = null;
      target.emit("disconnect");
    });

  target.connected = true;
  target.channel = { ref: () => void socket.ref(), unref: () => void socket.unref() };
  target.send = (message, ...rest) => {
    const callback = rest.find((argument) => typeof argument === "function") as Callback | undefined;
    if (message === undefined) throw missingArgs("message");
    if (!["string", "object", "number", "boolean"].includes(typeof message))
      throw invalidArgType("message", ["string", "object", "number", "boolean"], message);
    if (rest[0] && rest[0] !== callback) throw notImplemented("Sending a handle to another process");
    const report = (error?: Error | null) =>
      callback ? callback(error ?? null) : error && target.emit("error", error);
    if (target.connected) return socket.write(`${JSON.stringify(message)}\n`, report);
    process.nextTick(report, codedError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
    return false;
  };
  target.disconnect = () => {
    if (!target.connected)
      return void target.emit(
        "error",
        codedError(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"),
      );
    target.connected = false;
    socket.destroySoon();
  };
}
