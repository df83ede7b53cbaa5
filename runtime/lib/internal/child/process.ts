// `ChildProcess` and `spawn`.

import native from "ingot:spawn";
import type { Plan } from "ingot:spawn";
import { addAbortListener } from "../abort.ts";
import { callable } from "../callable.ts";
import { EventEmitter } from "../emitter.ts";
import { abortedBy, codedError, notImplemented } from "../errors.ts";
import { Socket, socketOf } from "../net/socket.ts";
import { errnoError } from "../system-errors.ts";
import { validateAbortSignal } from "../validate.ts";
import { type Endpoint, openChannel } from "./channel.ts";
import { listStdio, PIPE, signalName, signalNumber, type SpawnOptions, splitArguments, toPlan } from "./plan.ts";

/** The failures to start that are events. Any other is thrown. */
const EXPECTED_FAILURES = ["EACCES", "EAGAIN", "EMFILE", "ENFILE", "ENOENT"];

export interface Child extends Partial<Endpoint> {}
export class Child extends EventEmitter {
  declare signalCode: string | null;
  declare exitCode: number | null;
  declare killed: boolean;
  declare spawnfile: string | null;
  declare spawnargs: string[];
  declare pid: number | undefined;
  declare stdin: Socket | null;
  declare stdout: Socket | null;
  declare stderr: Socket | null;
  declare stdio: (Socket | null)[];
  /** The exit and the ends of output that `close` still waits for. */
  declare _closesNeeded: number;
  declare _isRunning: boolean;

  /** `channel` is the index of the pipe for messages, or -1. */
  spawn(plan: Plan, channel = -1): void {
    this.spawnfile = plan.file;
    this.spawnargs = plan.args;
    const started = native.spawn(plan, (code, signal) => onExit(this, code, signalName(signal)));
    if (typeof started === "number") {
      const error = errnoError(started, `spawn ${plan.file}`);
      if (!EXPECTED_FAILURES.includes(error.code!)) throw errnoError(started, "spawn");
      process.nextTick(
        onExit,
        this,
        started,
        null,
        Object.assign(error, { path: plan.file, spawnargs: plan.args.slice(1) }),
      );
    } else {
      this.pid = started.pid;
      this._isRunning = true;
      process.nextTick(() => this.emit("spawn"));
    }
    this.stdio = plan.stdio.map((source, index) => {
      if (source !== PIPE) return null;
      const fd = typeof started === "number" ? undefined : started.pipes[index];
      const socket = fd === undefined ? new Socket() : socketOf(fd, { readable: index > 0 });
      if (index > 0) {
        this._closesNeeded++;
        socket.on("close", () => noteClosed(this));
        if (fd === undefined) process.nextTick(() => socket.push(null));
      }
      if (index !== channel) return socket;
      openChannel(this, socket);
      return null;
    });
    [this.stdin, this.stdout, this.stderr] = this.stdio;
  }

  kill(signal: unknown = "SIGTERM"): boolean {
    const number = signal === 0 ? 0 : signalNumber(signal);
    if (!this._isRunning) return false;
    const status = native.kill(this.pid!, number);
    if (status === 0) this.killed = true;
    else this.emit("error", errnoError(status, "kill"));
    return status === 0;
  }

  ref(): void {
    if (this._isRunning) native.setReferenced(this.pid!, true);
  }

  unref(): void {
    if (this._isRunning) native.setReferenced(this.pid!, false);
  }

  [Symbol.dispose](): void {
    if (!this.killed) this.kill();
  }
}

function onExit(child: Child, code: number | null, signal: string | null, failure?: Error): void {
  child._isRunning = false;
  child.exitCode = code;
  child.signalCode = signal;
  child.stdin?.destroy();
  if (failure === undefined) child.emit("exit", code, signal);
  else child.emit("error", failure);
  // Output that nobody reads would keep its pipe open for ever.
  process.nextTick(() =>
    child.stdio.forEach((socket) => socket?.readable && !socket._readableState.readableListening && socket.resume()),
  );
  noteClosed(child);
}

function noteClosed(child: Child): void {
  if (--child._closesNeeded === 0) child.emit("close", child.exitCode, child.signalCode);
}

export const ChildProcess = callable(Child, function ChildProcess() {
  EventEmitter.call(this);
  this._closesNeeded = 1;
  this._isRunning = false;
  this.connected = false;
  this.signalCode = null;
  this.exitCode = null;
  this.killed = false;
  this.spawnfile = null;
});

function findChannel(options: SpawnOptions): number {
  const stdio = listStdio(options.stdio ?? undefined);
  const index = stdio.indexOf("ipc");
  if (index !== stdio.lastIndexOf("ipc"))
    throw codedError(Error, "ERR_IPC_ONE_PIPE", "Child process can have only one IPC pipe");
  if (index >= 0 && options.serialization === "advanced") throw notImplemented("Advanced serialization");
  return index;
}

export function spawn(file: unknown, givenArgs?: unknown, givenOptions?: unknown): Child {
  const [args, options] = splitArguments(givenArgs, givenOptions);
  const plan = toPlan(file, args, options);
  const { signal, timeout } = options;
  const killSignal = signalNumber(options.killSignal ?? "SIGTERM");
  const channel = findChannel(options);
  validateAbortSignal(signal, "options.signal");
  if (channel >= 0) plan.env.push("NODE_CHANNEL_FD", `${channel}`, "NODE_CHANNEL_SERIALIZATION_MODE", "json");
  // A child that inherits one end of another's pipe must get all of its bytes.
  for (const entry of listStdio(options.stdio ?? undefined)) if (entry instanceof Socket) entry.pause()._stopReading();

  const child = new ChildProcess();
  child.spawn(plan, channel);
  if (timeout && child._isRunning) {
    const timer = setTimeout(() => child.kill(killSignal), timeout);
    child.once("exit", () => clearTimeout(timer));
  }
  if (signal)
    child.once(
      "exit",
      addAbortListener(signal, () => child.kill(killSignal) && child.emit("error", abortedBy(signal)))[Symbol.dispose],
    );
  return child;
}
