// Errors of system calls, from the negated error numbers that natives return.

import { describeErrno } from "ingot:errno";

export interface SystemError extends Error {
  errno?: number;
  code?: string;
  syscall?: string;
  path?: string;
  address?: string;
  port?: number;
}

/** An error such as `read ECONNRESET`. */
export function errnoError(errno: number, syscall: string, detail = ""): SystemError {
  const [code] = describeErrno(errno);
  return Object.assign(new Error(`${syscall} ${code}${detail}`), { errno, code, syscall });
}

function withAddress(error: SystemError, address: string, port: number | undefined): SystemError {
  error.address = address;
  if (port) error.port = port;
  return error;
}

function endpoint(address: string, port: number | undefined): string {
  return port !== undefined && port > 0 ? `${address}:${port}` : address;
}

/** An error such as `connect ECONNREFUSED 127.0.0.1:80`. */
export function addressError(errno: number, syscall: string, address: string, port?: number): SystemError {
  return withAddress(errnoError(errno, syscall, ` ${endpoint(address, port)}`), address, port);
}

/** An error such as `listen EADDRINUSE: address already in use :::80`. */
export function listenError(errno: number, address: string, port: number): SystemError {
  const [code, description] = describeErrno(errno);
  const error = new Error(`listen ${code}: ${description} ${endpoint(address, port)}`);
  return withAddress(Object.assign(error, { code, errno, syscall: "listen" }), address, port);
}

/** The error for a peer that went away too early. */
export function connectionReset(message: string): SystemError {
  return Object.assign(new Error(message), { code: "ECONNRESET" });
}
