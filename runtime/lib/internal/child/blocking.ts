// `spawnSync`, `execSync` and `execFileSync`.

import { Buffer } from "ingot:buffer";
import native from "ingot:spawn";
import { codedError, invalidArgType } from "../errors.ts";
import { errnoError } from "../system-errors.ts";
import { validateNumber, validateString } from "../validate.ts";
import { listStdio, PIPE, signalName, signalNumber, type SpawnOptions, splitArguments, toPlan } from "./plan.ts";

export const DEFAULT_MAX_BUFFER = 1024 * 1024;

type Output = Buffer | string | null | undefined;

interface Result {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout: Output;
  stderr: Output;
}

export function spawnSync(file: unknown, givenArgs?: unknown, givenOptions?: unknown): Result {
  const [args, options] = splitArguments(givenArgs, givenOptions);
  const plan = toPlan(file, args, options);
  if (listStdio(options.stdio ?? undefined).includes("ipc"))
    throw codedError(Error, "ERR_IPC_SYNC_FORK", "IPC cannot be used with synchronous forks");
  const encoding = options.encoding && options.encoding !== "buffer" ? (options.encoding as BufferEncoding) : undefined;
  const input = typeof options.input === "string" ? Buffer.from(options.input, encoding) : options.input || undefined;
  if (input !== undefined && !ArrayBuffer.isView(input))
    throw invalidArgType("options.stdio[0]", ["Buffer", "TypedArray", "DataView", "string"], input);
  if (options.input) plan.stdio[0] = PIPE;
  const maxBuffer = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  validateNumber(maxBuffer, "options.maxBuffer", 0);

  const ran = native.spawnSync({
    ...plan,
    input,
    timeout: options.timeout ?? 0,
    maxBuffer: maxBuffer || Infinity,
    killSignal: signalNumber(options.killSignal ?? "SIGTERM"),
  });
  const {
    errno,
    status,
    signal,
    output: bytes,
    pid,
  } = typeof ran === "number" ? { errno: ran, status: null, signal: null, output: null, pid: 0 } : ran;
  const output = bytes?.map((one) => (encoding && one ? one.toString(encoding) : one)) ?? null;
  const failure =
    errno < 0
      ? {
          error: Object.assign(errnoError(errno, `spawnSync ${plan.file}`), {
            path: plan.file,
            spawnargs: plan.args.slice(1),
          }),
        }
      : {};
  return { ...failure, status, signal: signalName(signal), output, pid, stdout: output?.[1], stderr: output?.[2] };
}

function outputOf(command: string, result: Result, options: SpawnOptions): Output {
  if (!options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (result.error === undefined && result.status === 0) return result.stdout;
  throw Object.assign(
    result.error ?? new Error(`Command failed: ${command}${result.stderr?.length ? `\n${result.stderr}` : ""}`),
    result,
  );
}

export function execFileSync(file: unknown, givenArgs?: unknown, givenOptions?: unknown): Output {
  const [args, options] = splitArguments(givenArgs, givenOptions ?? undefined);
  return outputOf([options.argv0 || file, ...args].join(" "), spawnSync(file, args, options), options);
}

export function withShell(options: SpawnOptions | null | undefined): SpawnOptions {
  return { ...options, shell: typeof options?.shell === "string" ? options.shell : true };
}

export function execSync(command: unknown, options?: SpawnOptions): Output {
  validateString(command, "command");
  return outputOf(command, spawnSync(command, withShell(options)), options ?? {});
}
