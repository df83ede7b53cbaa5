declare module "ingot:tty" {
  export function isatty(fd: unknown): boolean;
  /** Returns zero, or a negated error number. */
  export function setRawMode(fd: number, isRaw: boolean): number;
  export function windowSize(fd: number): [columns: number | undefined, rows: number | undefined];
  /** Writes to standard output or standard error, in order with the console. */
  export function writeStandard(fd: number, chunk: string | Uint8Array, encoding: string): void;
}
