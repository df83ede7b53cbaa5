// A function that returns a number returns a negated error number if it fails.
declare module "ingot:net" {
  export interface Address {
    address: string;
    family: string;
    port: number;
  }
  type Chunk = string | Uint8Array;
  type Encoding = string | undefined;
  type Looked<T> = (failure: { errno: number; code: string } | null, value: T) => void;

  /** Without a port, the address is the path of a Unix socket. */
  export function connect(address: string, port?: number, localAddress?: string, localPort?: number): number;
  export function listen(
    address: string,
    port: number | undefined,
    backlog: number,
    ipv6Only?: boolean,
    reusePort?: boolean,
  ): number;
  export function accept(fd: number, callback: (fd: number) => void): number;
  export function setReadBuffer(buffer: Uint8Array): void;
  /** The event is 0 for a read, 1 when all has been sent, and 2 for the end of connecting. */
  export function watch(fd: number, callback: (event: number, status: number) => void, origin: number): number;
  export function setReading(fd: number, isReading: boolean): void;
  /** Takes chunks, each followed by its encoding. Returns 0 if all has been sent, and 1 if an event will tell when it has. */
  export function write(fd: number, ...pieces: (Chunk | Encoding)[]): number;
  export function writeAll(fd: number, pieces: (Chunk | Encoding)[]): number;
  export function bytesWritten(fd: number): number;
  export function setReferenced(fd: number, isReferenced: boolean): void;
  export function shutdown(fd: number): number;
  export function setNoDelay(fd: number, isOn: boolean): number;
  export function setKeepAlive(fd: number, isOn: boolean, seconds: number): number;
  export function resetOnClose(fd: number): number;
  export function close(fd: number, callback?: () => void): number;
  export function addressOf(fd: number, ofPeer: boolean): Address | undefined;
  export function parseAddress(text: unknown): { bytes: number[]; text: string } | undefined;
  export function lookup(done: Looked<string[]>, hostname: string, family: number, hints: number): void;
  export function lookupService(done: Looked<[string, string]>, address: string, port: number): void;
  export function removeSocketFile(path: string): number;
  /** Milliseconds on a clock that never goes back. */
  export function now(): number;
}
