// `node:dns`, as far as the system's resolver goes.

import promises from "./dns/promises.ts";
import { CODES } from "./internal/net/dns-codes.ts";
import { getDefaultResultOrder, HINTS, lookup, lookupService, setDefaultResultOrder } from "./internal/net/lookup.ts";

const PROMISIFY = Symbol.for("nodejs.util.promisify.custom");
Object.defineProperty(lookup, PROMISIFY, { value: promises.lookup });
Object.defineProperty(lookupService, PROMISIFY, { value: promises.lookupService });

export default { lookup, lookupService, getDefaultResultOrder, setDefaultResultOrder, ...HINTS, ...CODES, promises };
