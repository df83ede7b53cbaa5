// `node:dns/promises`.

import { CODES } from "../internal/net/dns-codes.ts";
import * as resolver from "../internal/net/lookup.ts";

const { getDefaultResultOrder, setDefaultResultOrder } = resolver;

function lookup(hostname: string, options?: resolver.LookupOptions | number): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  resolver.lookup(hostname, options, (error, address, family) => {
    if (error) reject(error);
    else resolve(Array.isArray(address) ? address : { address, family });
  });
  return promise;
}

function lookupService(address: string, port: unknown): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  resolver.lookupService(address, port, (error, hostname, service) =>
    error ? reject(error) : resolve({ hostname, service }),
  );
  return promise;
}

export default { lookup, lookupService, getDefaultResultOrder, setDefaultResultOrder, ...CODES };
