interface Process {
  readonly argv: string[];
  readonly execArgv: string[];
  readonly env: Record<string, string | undefined>;
  readonly pid: number;
  noDeprecation?: boolean;
  cwd(): string;
  emitWarning(warning: string | Error, type?: string, code?: string): void;
  nextTick<A extends unknown[]>(callback: (...args: A) => void, ...args: A): void;
}
declare var process: Process;
