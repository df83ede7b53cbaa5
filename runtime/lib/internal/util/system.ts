// The functions of `node:util` that describe errors of the system, and the call stack.

import { describeErrno } from "ingot:errno";
import { outOfRange } from "../errors.ts";
import { validateInteger, validateNumber } from "../validate.ts";

const LAST_ERRNO = 4095;

function describe(errno: number): [code: string, description: string] {
  validateNumber(errno, "err");
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange("err", "a negative integer", errno);
  const unknown = `Unknown system error ${errno}`;
  return isKnown(errno) ? describeErrno(errno) : [unknown, unknown];
}

function isKnown(errno: number): boolean {
  return describeErrno(errno)[0].startsWith("E");
}

export const getSystemErrorName = (errno: number) => describe(errno)[0];
export const getSystemErrorMessage = (errno: number) => describe(errno)[1];

export function getSystemErrorMap(): Map<number, [string, string]> {
  const known = Array.from({ length: LAST_ERRNO }, (_, index) => -1 - index).filter(isKnown);
  return new Map(known.map((errno) => [errno, describeErrno(errno)]));
}

type CallSite = Record<
  "getFunctionName" | "getFileName" | "getLineNumber" | "getColumnNumber",
  () => string | number | null
>;

export function getCallSites(count: number | object = 10): object[] {
  if (typeof count === "object") count = 10;
  validateInteger(count, "frameCount", 1, 200);
  const { stackTraceLimit, prepareStackTrace } = Error;
  const holder = { stack: [] as CallSite[] };
  Object.assign(Error, { stackTraceLimit: count, prepareStackTrace: (_: unknown, sites: CallSite[]) => sites });
  Error.captureStackTrace(holder, getCallSites);
  const sites = holder.stack;
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return sites.map((site) => ({
    __proto__: null,
    functionName: site.getFunctionName() ?? "",
    scriptName: site.getFileName(),
    lineNumber: site.getLineNumber(),
    columnNumber: site.getColumnNumber(),
    column: site.getColumnNumber(),
  }));
}
