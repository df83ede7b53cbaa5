// `fs.Dir`. The whole directory is read when it is opened.

import type { Done } from "ingot:fs";
import { codedError } from "../errors.ts";
import { validateFunction } from "../validate.ts";
import { immediately, toPromise } from "./forms.ts";
import type { Dirent } from "./stats.ts";

function later<T>(callback: Done<T>, act: () => T): Promise<T> | undefined {
  if (callback === undefined) return toPromise((done: Done<T>) => immediately(done, act()));
  validateFunction(callback, "callback");
  immediately(callback, act());
}

export class Dir {
  #path: string;
  /** Those that are left, from the last. `null` once it is closed. */
  #entries: Dirent[] | null;

  constructor(path: string, entries: Dirent[]) {
    this.#path = path;
    this.#entries = entries.reverse();
  }

  get path(): string {
    return this.#path;
  }

  #open(): Dirent[] {
    if (this.#entries === null) throw codedError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }

  readSync(): Dirent | null {
    return this.#open().pop() ?? null;
  }

  read(callback?: Done<Dirent | null>): Promise<Dirent | null> | undefined {
    return later(callback, () => this.readSync());
  }

  closeSync(): void {
    this.#open();
    this.#entries = null;
  }

  close(callback?: Done<void>): Promise<void> | undefined {
    return later(callback, () => this.closeSync());
  }

  async *entries(): AsyncGenerator<Dirent> {
    try {
      for (let entry; (entry = this.readSync()) !== null;) yield entry;
    } finally {
      this.#entries = null;
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<Dirent> {
    return this.entries();
  }

  [Symbol.dispose](): void {
    this.#entries = null;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#entries = null;
  }
}
