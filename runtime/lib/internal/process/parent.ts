// `process.send` and `process.disconnect`, which exist if the parent has opened a channel for messages.

import { openChannel } from "../child/channel.ts";
import { Socket } from "../net/socket.ts";

export function connectToParent(target: Process, fd: number): void {
  const socket = new Socket({ fd }).unref();
  openChannel(target, socket);
  // The channel keeps the program running only while something listens to it.
  const isWanted = (name: unknown) => name === "message" || name === "disconnect";
  target.on("newListener", (name) => isWanted(name) && socket.ref());
  target.on(
    "removeListener",
    (name) =>
      isWanted(name) && target.listenerCount("message") + target.listenerCount("disconnect") === 0 && socket.unref(),
  );
}
