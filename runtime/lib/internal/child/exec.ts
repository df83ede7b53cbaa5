// `exec` and `execFile`, which collect a child's output.

import { Buffer } from "ingot:buffer";
import { describeErrno } from "ingot:errno";
import { codedError } from "../errors.ts";
import { onlyOnce } from "../objects.ts";
import { validateInteger, validateNumber, validateString } from "../validate.ts";
import { DEFAULT_MAX_BUFFER, withShell } from "./blocking.ts";
import { type SpawnOptions, splitArguments } from "./plan.ts";
import { type Child, spawn } from "./process.ts";

type Output = string | Buffer;
type Collected = (error: Error | null, stdout: Output, stderr: Output) => void;

export function execFile(file: unknown, ...rest: unknown[]): Child {
  const callback = rest.find((argument) => typeof argument === "function") as Collected | undefined;
  const [first, second] = rest.filter((argument) => argument !== callback);
  const [args, { encoding: asked = "utf8", ...options }] = splitArguments(first, second ?? undefined);
  const { timeout, killSignal } = options;
  const encoding = Buffer.isEncoding(asked) ? (asked as BufferEncoding) : undefined;
  const maxBuffer = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  validateNumber(maxBuffer, "options.maxBuffer", 0);
  validateInteger(timeout ?? 0, "timeout", 0);

  const child = spawn(file, args, { ...options, stdio: undefined, timeout: undefined });
  const cmd = [file, ...args].join(" ");
  let failure: Error | undefined;
  const stop = () => {
    child.stdout!.destroy();
    child.stderr!.destroy();
    child.kill(killSignal ?? undefined);
  };
  const timer = timeout ? setTimeout(stop, timeout) : null;
  const outputs = (["stdout", "stderr"] as const).map((name) => {
    const chunks: Output[] = [];
    let size = 0;
    if (encoding) child[name]!.setEncoding(encoding);
    child[name]!.on("data", (chunk: Output) => {
      const room = maxBuffer - size;
      size += Buffer.byteLength(chunk, encoding);
      chunks.push(size > maxBuffer ? (chunk.slice(0, Math.max(room, 0)) as Output) : chunk);
      if (size <= maxBuffer) return;
      failure ??= codedError(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      stop();
    });
    return () => (child[name]!.readableEncoding ? chunks.join("") : Buffer.concat(chunks as Buffer[]));
  });
  const finish = onlyOnce((code: number | null, signal: string | null) => {
    clearTimeout(timer);
    const [stdout, stderr] = outputs.map((collect) => collect());
    if (failure === undefined && code === 0) return callback?.(null, stdout, stderr);
    failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), {
      code: code! < 0 ? describeErrno(code!)[0] : code,
      killed: child.killed,
      signal,
    });
    callback?.(Object.assign(failure, { cmd }), stdout, stderr);
  });
  return child.on("close", finish).on("error", (error) => {
    failure = error;
    child.stdout!.destroy();
    child.stderr!.destroy();
    finish(null, null);
  });
}

export function exec(command: unknown, options?: SpawnOptions | Collected, callback?: Collected): Child {
  validateString(command, "command");
  return typeof options === "function"
    ? execFile(command, withShell({}), options)
    : execFile(command, withShell(options), callback);
}

for (const run of [exec, execFile] as Function[]) {
  const value = (...args: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const collected: Collected = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: run(...args, collected) });
  };
  Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value });
}
