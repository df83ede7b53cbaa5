declare module "ingot:fs" {
  /** If it is given, the operation runs on the thread pool, and what it returns means nothing. */
  export type Done<T> = ((error: Error | null, value: T, ...more: any[]) => void) | undefined;
  export type Path = string | Uint8Array;
  /** `undefined` asks for a `Buffer`. */
  export type Encoding = string | undefined;
  export type Text = string | Buffer;
  export type Numbers = number[] | bigint[];
  type Position = number | bigint | undefined;
  type Times = [accessed: number, modified: number];

  export const constants: Record<string, number>;
  export function access(done: Done<void>, path: Path, mode: number): void;
  export function exists(done: Done<boolean>, path: Path): boolean;
  export function open(done: Done<number>, path: Path, flags: number, mode: number): number;
  export function close(done: Done<void>, fd: number): void;
  export function stat(
    done: Done<Numbers | undefined>,
    path: Path,
    isBig: boolean,
    mayLack: boolean,
  ): Numbers | undefined;
  export function lstat(
    done: Done<Numbers | undefined>,
    path: Path,
    isBig: boolean,
    mayLack: boolean,
  ): Numbers | undefined;
  export function fstat(done: Done<Numbers | undefined>, fd: number, isBig: boolean): Numbers | undefined;
  export function statfs(done: Done<Numbers>, path: Path, isBig: boolean): Numbers;
  export function chmod(done: Done<void>, path: Path, mode: number): void;
  export function fchmod(done: Done<void>, fd: number, mode: number): void;
  export function chown(done: Done<void>, path: Path, uid: number, gid: number): void;
  export function lchown(done: Done<void>, path: Path, uid: number, gid: number): void;
  export function fchown(done: Done<void>, fd: number, uid: number, gid: number): void;
  export function utimes(done: Done<void>, path: Path, times: Times): void;
  export function lutimes(done: Done<void>, path: Path, times: Times): void;
  export function futimes(done: Done<void>, fd: number, times: Times): void;
  export function fsync(done: Done<void>, fd: number): void;
  export function fdatasync(done: Done<void>, fd: number): void;
  export function truncate(done: Done<void>, target: Path | number, length: number): void;
  export function rename(done: Done<void>, from: Path, to: Path): void;
  export function link(done: Done<void>, from: Path, to: Path): void;
  export function symlink(done: Done<void>, target: Path, path: Path): void;
  export function readlink(done: Done<Text>, path: Path, encoding: Encoding): Text;
  export function realpath(done: Done<Text>, path: Path, encoding: Encoding): Text;
  export function unlink(done: Done<void>, path: Path): void;
  export function rmdir(done: Done<void>, path: Path): void;
  export function removeTree(done: Done<void>, path: Path): void;
  export function mkdir(
    done: Done<string | undefined>,
    path: Path,
    mode: number,
    recursive: boolean,
  ): string | undefined;
  export function mkdtemp(done: Done<Text>, prefix: Path, encoding: Encoding): Text;
  export function mkstemp(done: Done<[Text, number]>, prefix: Path, encoding: Encoding): [path: Text, fd: number];
  /** With types, each name is followed by its type. */
  export function readdir(
    done: Done<(Text | number)[]>,
    path: Path,
    encoding: Encoding,
    withTypes: boolean,
    recursive: boolean,
  ): (Text | number)[];
  export function opendir(
    done: Done<(Text | number)[]>,
    path: Path,
    encoding: Encoding,
    recursive: boolean,
  ): (Text | number)[];
  export function copyFile(done: Done<void>, from: Path, to: Path, mode: number): void;
  export function readFile(done: Done<Text>, target: Path | number, flags: number, encoding: Encoding): Text;
  export function writeFile(
    done: Done<void>,
    target: Path | number,
    data: string | ArrayBufferView,
    encoding: Encoding,
    flags: number,
    mode: number,
    flush: boolean,
  ): void;
  export function read(
    done: Done<number>,
    fd: number,
    view: ArrayBufferView,
    offset: number,
    length: number,
    position: Position,
  ): number;
  export function write(
    done: Done<number>,
    fd: number,
    data: string | ArrayBufferView,
    encoding: Encoding,
    position: Position,
  ): number;
  export function startWatching(callback: (id: number, isRename: boolean, name: string | undefined) => void): void;
  export function addWatch(path: Path): number;
  export function removeWatch(id: number): number;
  export function setWatchingReferenced(isReferenced: boolean): void;
}
