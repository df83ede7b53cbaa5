// `Stats`, `StatFs` and `Dirent`.

import type { Numbers, Text } from "ingot:fs";

const TYPE_MASK = 0o170000;
const kind = Symbol("type");

abstract class Kinds {
  /** The bits of a mode that give the type of a file. */
  abstract _fileType(): number;

  isDirectory(): boolean {
    return this._fileType() === 0o040000;
  }

  isFile(): boolean {
    return this._fileType() === 0o100000;
  }

  isBlockDevice(): boolean {
    return this._fileType() === 0o060000;
  }

  isCharacterDevice(): boolean {
    return this._fileType() === 0o020000;
  }

  isSymbolicLink(): boolean {
    return this._fileType() === 0o120000;
  }

  isFIFO(): boolean {
    return this._fileType() === 0o010000;
  }

  isSocket(): boolean {
    return this._fileType() === 0o140000;
  }
}

const TIMES = ["atime", "mtime", "ctime", "birthtime"] as const;

class StatsBase<N extends number | bigint> extends Kinds {
  declare dev: N;
  declare mode: N;
  declare nlink: N;
  declare uid: N;
  declare gid: N;
  declare rdev: N;
  declare blksize: N;
  declare ino: N;
  declare size: N;
  declare blocks: N;
  declare atimeMs: N;
  declare mtimeMs: N;
  declare ctimeMs: N;
  declare birthtimeMs: N;
  declare atime: Date;
  declare mtime: Date;

  _fileType(): number {
    return Number(this.mode) & TYPE_MASK;
  }

  _fill(fields: N[], milliseconds: (seconds: N, nanoseconds: N) => N): this {
    this.dev = fields[0];
    this.mode = fields[1];
    this.nlink = fields[2];
    this.uid = fields[3];
    this.gid = fields[4];
    this.rdev = fields[5];
    this.blksize = fields[6];
    this.ino = fields[7];
    this.size = fields[8];
    this.blocks = fields[9];
    this.atimeMs = milliseconds(fields[10], fields[11]);
    this.mtimeMs = milliseconds(fields[12], fields[13]);
    this.ctimeMs = milliseconds(fields[14], fields[15]);
    this.birthtimeMs = milliseconds(fields[16], fields[17]);
    return this;
  }
}

// Most callers never look at the dates, so each is made when it is first read.
for (const name of TIMES) {
  const keep = (stats: object, value: unknown) =>
    Object.defineProperty(stats, name, { value, writable: true, enumerable: true, configurable: true });
  Object.defineProperty(StatsBase.prototype, name, {
    enumerable: true,
    configurable: true,
    get(this: StatsBase<number>) {
      const date = new Date(Math.round(Number(this[`${name}Ms`])));
      keep(this, date);
      return date;
    },
    set(value: unknown) {
      keep(this, value);
    },
  });
}

export class Stats extends StatsBase<number> {}

class BigIntStats extends StatsBase<bigint> {}

export type AnyStats = Stats | BigIntStats;

const toMilliseconds = (seconds: number, nanoseconds: number) => seconds * 1e3 + nanoseconds / 1e6;

export function toStats(fields: Numbers | undefined): AnyStats | undefined {
  if (fields === undefined) return undefined;
  if (typeof fields[0] === "number") return new Stats()._fill(fields as number[], toMilliseconds);
  const big = fields as bigint[];
  const nanoseconds = (seconds: bigint, rest: bigint) => seconds * BigInt(1e9) + rest;
  const stats = new BigIntStats()._fill(big, (seconds, rest) => nanoseconds(seconds, rest) / BigInt(1e6));
  const exact = TIMES.map((name, index) => [`${name}Ns`, nanoseconds(big[10 + 2 * index], big[11 + 2 * index])]);
  return Object.assign(stats, Object.fromEntries(exact));
}

class StatFs {}

export function toStatFs([type, bsize, frsize, blocks, bfree, bavail, files, ffree]: Numbers): StatFs {
  return Object.assign(new StatFs(), { type, bsize, frsize, blocks, bfree, bavail, files, ffree });
}

/** The type bits of a mode, for each of the `UV_DIRENT` constants. */
const FILE_TYPES = [0, 0o100000, 0o040000, 0o120000, 0o010000, 0o140000, 0o020000, 0o060000];

export class Dirent extends Kinds {
  name: Text;
  parentPath: string;
  [kind]: number;

  constructor(name: Text, type: number, parentPath: string) {
    super();
    this.name = name;
    this.parentPath = parentPath;
    this[kind] = type;
  }

  static _of(name: string, stats: AnyStats, parentPath: string): Dirent {
    return new Dirent(name, Math.max(FILE_TYPES.indexOf(stats._fileType()), 0), parentPath);
  }

  _fileType(): number {
    return FILE_TYPES[this[kind]];
  }
}

/** From names, which may lead into directories below `root`, and types in turn. */
export function toDirents(listing: (Text | number)[], root: string): Dirent[] {
  const entries: Dirent[] = [];
  for (let index = 0; index < listing.length; index += 2) {
    const name = listing[index] as Text;
    const slash = name.lastIndexOf("/");
    const parent =
      slash < 0 ? root : require<typeof import("node:path")>("node:path").join(root, String(name.slice(0, slash)));
    entries.push(new Dirent(slash < 0 ? name : (name.slice(slash + 1) as Text), listing[index + 1] as number, parent));
  }
  return entries;
}
