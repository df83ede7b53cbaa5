// The globals `navigator` and `Navigator`.

import { illegalConstructor } from "./errors.ts";
import { exposeInterface } from "./objects.ts";

const os = () => require<{ availableParallelism(): number; machine(): string; type(): string }>("node:os");

export class Navigator {
  constructor() {
    throw illegalConstructor();
  }

  get hardwareConcurrency(): number {
    return os().availableParallelism();
  }

  /** The only locale that `Intl` has. */
  get language(): string {
    return "en-US";
  }

  get languages(): readonly string[] {
    return Object.freeze([this.language]);
  }

  get userAgent(): string {
    return `Node.js/${parseInt(process.versions.node)}`;
  }

  get platform(): string {
    return `${os().type()} ${os().machine()}`;
  }
}
exposeInterface(Navigator);

export const navigator: Navigator = Object.create(Navigator.prototype);
