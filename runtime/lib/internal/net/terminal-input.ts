// `tty.ReadStream`.

import { setRawMode } from "ingot:tty";
import { callable } from "../callable.ts";
import { errnoError } from "../system-errors.ts";
import { validateTerminal } from "../terminal.ts";
import { Socket, type SocketOptions } from "./socket.ts";

class TerminalInput extends Socket {
  declare isRaw: boolean;
  declare isTTY: boolean;

  setRawMode(mode: unknown): this {
    const status = setRawMode(this._handle?.fd ?? -1, !!mode);
    if (status < 0) this.emit("error", errnoError(status, "setRawMode"));
    else this.isRaw = !!mode;
    return this;
  }
}

export const ReadStream = callable(TerminalInput, function ReadStream(fd: number, options?: SocketOptions) {
  if (!(this instanceof TerminalInput)) return Reflect.construct(ReadStream, [fd, options]);
  validateTerminal(fd);
  Socket.call(this, { readableHighWaterMark: 0, fd, manualStart: true, ...options });
  this.isRaw = false;
  this.isTTY = true;
});
