// `PerformanceObserver`, for marks, measures and timed functions.

import { observeEntries } from "ingot:timeline";
import type { Entry } from "ingot:timeline";
import { invalidArgValue, missingArgs } from "./errors.ts";
import { validateArray, validateFunction, validateObject } from "./validate.ts";

/** The observers that are connected, each with the function that takes entries for it. */
const observers = new Map<PerformanceObserver, (entry: Entry) => void>();

export function announce(entry: Entry): void {
  for (const take of observers.values()) take(entry);
}
observeEntries(announce);

export class PerformanceObserverEntryList {
  readonly #entries: Entry[];

  constructor(entries: Entry[]) {
    this.#entries = entries.sort((a, b) => a.startTime - b.startTime);
  }

  getEntries(): Entry[] {
    return this.#entries.slice();
  }

  getEntriesByType(type: string): Entry[] {
    return this.#entries.filter((entry) => entry.entryType === type);
  }

  getEntriesByName(name: string, type?: string): Entry[] {
    return this.#entries.filter((entry) => entry.name === name && entry.entryType === (type ?? entry.entryType));
  }
}

export class PerformanceObserver {
  static readonly supportedEntryTypes = Object.freeze(["function", "mark", "measure"]);
  readonly #callback: Function;
  #types: unknown[] = [];
  #pending: Entry[] = [];

  constructor(callback: Function) {
    validateFunction(callback, "callback");
    this.#callback = callback;
  }

  observe(options: { entryTypes?: string[]; type?: string; buffered?: boolean } = {}): void {
    validateObject(options, "options");
    const { entryTypes, type, buffered } = options;
    if (entryTypes === undefined && type === undefined) throw missingArgs("options.entryTypes", "options.type");
    if (entryTypes && type)
      throw invalidArgValue(
        "options.entryTypes",
        entryTypes,
        "options.entryTypes can not set with options.type together",
      );
    if (entryTypes !== undefined) validateArray(entryTypes, "options.entryTypes");
    this.#types = entryTypes?.slice() ?? [...this.#types, type];
    observers.set(this, (entry) => this.#take(entry));
    if (buffered && type) for (const entry of performance.getEntriesByType(type)) this.#take(entry);
  }

  #take(entry: Entry): void {
    if (!this.#types.includes(entry.entryType) || this.#pending.push(entry) > 1) return;
    setImmediate(
      () => this.#pending.length > 0 && this.#callback(new PerformanceObserverEntryList(this.takeRecords()), this),
    );
  }

  disconnect(): void {
    observers.delete(this);
    this.#types = [];
    this.#pending = [];
  }

  takeRecords(): Entry[] {
    return this.#pending.splice(0);
  }
}
