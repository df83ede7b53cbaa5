// `fs.watch`, which the system notifies, and `fs.watchFile`, which polls.

import { addWatch, removeWatch, setWatchingReferenced, startWatching, type Text } from "ingot:fs";
import { basename, join, resolve } from "node:path";
import { addAbortListener } from "../abort.ts";
import { EventEmitter, type Listener } from "../emitter.ts";
import { abortedBy } from "../errors.ts";
import { validateFunction } from "../validate.ts";
import { nameEncoding, type Options, toOptions, toPathText } from "./arguments.ts";
import { lstat, readdir, stat } from "./operations.ts";
import { type AnyStats, type Dirent, toStats } from "./stats.ts";

type Receiver = (isRename: boolean, name: string | undefined) => void;

/** By the id of a watch, which the watchers of one file share. */
let receivers: Map<number, Set<Receiver>> | undefined;
const referenced = new Set<FSWatcher>();

/** Returns the function that ends the subscription. */
function subscribe(path: string, receiver: Receiver): () => void {
  if (receivers === undefined) {
    startWatching((id, isRename, name) =>
      [...(receivers!.get(id) ?? [])].forEach((receive) => receive(isRename, name)),
    );
    receivers = new Map();
  }
  const id = addWatch(path);
  const all = (receivers.get(id) ?? new Set<Receiver>()).add(receiver);
  receivers.set(id, all);
  return () => {
    if (all.delete(receiver) && all.size === 0 && receivers!.delete(id)) removeWatch(id);
  };
}

class FSWatcher extends EventEmitter {
  #root: string;
  #options: Options;
  /** By the path below the root. `null` once it is closed. */
  #subscriptions: Map<string, () => void> | null = new Map();

  constructor(root: string, options: Options) {
    super();
    this.#root = root;
    this.#options = options;
    this.#follow("", false);
    if (options.persistent ?? true) this.ref();
  }

  /** What is in a new directory may have come before its watch, and so is announced. */
  #follow(below: string, isNew: boolean): void {
    const path = below === "" ? this.#root : join(this.#root, below);
    this.#subscriptions?.set(
      below,
      subscribe(path, (isRename, name) => this.#receive(below, isRename, name)),
    );
    if (!this.#options.recursive || !stat(undefined, path)!.isDirectory()) return;
    for (const entry of readdir(undefined, path, { withFileTypes: true }) as Dirent[]) {
      if (isNew) this.#receive(below, true, entry.name as string);
      else if (entry.isDirectory()) this.#follow(join(below, entry.name as string), false);
    }
  }

  #receive(below: string, isRename: boolean, name: string | undefined): void {
    if (this.#subscriptions === null || (name === undefined && below !== "")) return;
    const path = name === undefined ? basename(this.#root) : join(below, name);
    const encoding = nameEncoding(this.#options);
    const bytes = Buffer.from(path);
    this.emit("change", isRename ? "rename" : "change", encoding === undefined ? bytes : bytes.toString(encoding));
    if (!this.#options.recursive || !isRename || name === undefined) return;
    this.#forget((other) => other === path || other.startsWith(`${path}/`));
    try {
      if (this.#subscriptions && lstat(undefined, join(this.#root, path))!.isDirectory()) this.#follow(path, true);
    } catch (error) {
      if ((error as { code?: string }).code !== "ENOENT") this.emit("error", error);
    }
  }

  #forget(applies: (below: string) => boolean): void {
    for (const [below, unsubscribe] of this.#subscriptions ?? []) {
      if (applies(below) && this.#subscriptions!.delete(below)) unsubscribe();
    }
  }

  close(): void {
    if (this.#subscriptions === null) return;
    this.#forget(() => true);
    this.#subscriptions = null;
    this.unref();
    process.nextTick(() => this.emit("close"));
  }

  ref(): this {
    if (this.#subscriptions !== null) referenced.add(this);
    setWatchingReferenced(referenced.size > 0);
    return this;
  }

  unref(): this {
    referenced.delete(this);
    setWatchingReferenced(referenced.size > 0);
    return this;
  }
}

export function watch(path: unknown, given?: unknown, listener?: Listener): FSWatcher {
  if (typeof given === "function") listener = given as Listener;
  const options = toOptions(given);
  const watcher = new FSWatcher(toPathText(path, "filename"), options);
  if (listener) watcher.on("change", listener);
  if (options.signal) watcher.once("close", addAbortListener(options.signal, () => watcher.close())[Symbol.dispose]);
  return watcher;
}

/** `fsPromises.watch`. */
export async function* changes(path: unknown, given?: unknown): AsyncGenerator<{ eventType: string; filename: Text }> {
  const { signal } = toOptions(given);
  const queue: { eventType: string; filename: Text }[] = [];
  let wake = () => {};
  let failure: unknown;
  const watcher = watch(path, given, (eventType: string, filename: Text) => {
    queue.push({ eventType, filename });
    wake();
  });
  watcher.on("error", (error) => {
    failure = error;
    wake();
  });
  watcher.on("close", () => wake());
  try {
    while (!signal?.aborted && failure === undefined) {
      if (queue.length > 0) yield queue.shift()!;
      else await new Promise<void>((resolve) => (wake = resolve));
    }
    throw failure ?? abortedBy(signal!);
  } finally {
    watcher.close();
  }
}

class StatWatcher extends EventEmitter {
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(path: string, { bigint, interval = 5007, persistent = true }: Options) {
    super();
    const missing = () => toStats(new Array(18).fill(bigint ? BigInt(0) : 0))!;
    const fingerprint = (it: AnyStats) =>
      [it.ctimeMs, it.mtimeMs, it.size, it.mode, it.uid, it.gid, it.ino, it.dev].join();
    let previous: AnyStats | undefined;
    const compare = (error: Error | null, found: AnyStats | undefined) => {
      const [current, earlier] = [found ?? missing(), previous];
      previous = current;
      const hasChanged = earlier === undefined ? error !== null : fingerprint(earlier) !== fingerprint(current);
      if (hasChanged && this.#timer !== undefined) this.emit("change", current, earlier ?? missing());
    };
    stat(compare, path, { bigint });
    this.#timer = setInterval(() => stat(compare, path, { bigint }), interval);
    if (!persistent) this.unref();
  }

  stop(): void {
    if (this.#timer !== undefined) process.nextTick(() => this.emit("stop"));
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  ref(): this {
    this.#timer?.ref();
    return this;
  }

  unref(): this {
    this.#timer?.unref();
    return this;
  }
}

const polled = new Map<string, StatWatcher>();

export function watchFile(given: unknown, options: Options | Listener | null, listener?: Listener): StatWatcher {
  const path = resolve(toPathText(given));
  if (typeof options === "function") listener = options;
  validateFunction(listener, "listener");
  if (!polled.has(path)) polled.set(path, new StatWatcher(path, toOptions(options)));
  return polled.get(path)!.on("change", listener);
}

export function unwatchFile(given: unknown, listener?: Listener): void {
  const path = resolve(toPathText(given));
  const watcher = polled.get(path);
  if (typeof listener === "function") watcher?.off("change", listener);
  else watcher?.removeAllListeners("change");
  if (watcher?.listenerCount("change") === 0 && polled.delete(path)) watcher.stop();
}
