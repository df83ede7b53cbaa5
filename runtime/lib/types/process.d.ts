type ProcessEmitter = import("../internal/emitter.ts").EventEmitter;

interface Process extends ProcessEmitter {
  readonly argv: string[];
  readonly execArgv: string[];
  readonly env: Record<string, string | undefined>;
  readonly pid: number;
  readonly versions: Record<string, string>;
  readonly platform: string;
  readonly execPath: string;
  readonly stderr: { write(chunk: string | Uint8Array): boolean };
  noDeprecation?: boolean;
  throwDeprecation?: boolean;
  cwd(): string;
  emitWarning(warning: string | Error, type?: string, code?: string): void;
  nextTick<A extends unknown[]>(callback: (...args: A) => void, ...args: A): void;
}
declare var process: Process;
