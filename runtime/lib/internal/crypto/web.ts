// The `crypto` global.

import { illegalConstructor } from "../errors.ts";
import { exposeInterface } from "../objects.ts";
import { getRandomValues, randomUUID } from "./random.ts";

export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle(): object {
    return require<typeof import("./subtle.ts")>("./subtle.ts", ["subtle"]).subtle;
  }

  getRandomValues<T extends ArrayBufferView>(array: T): T {
    return getRandomValues(array);
  }

  randomUUID(): string {
    return randomUUID();
  }
}
exposeInterface(Crypto);

export const crypto: Crypto = Object.create(Crypto.prototype);
