// `node:module`. The class itself is the runtime's, which loads every CommonJS file with it.

import { Module } from "ingot:commonjs";

const builtinModules = Object.freeze([
  "_http_agent", "_http_client", "_http_common", "_http_incoming", "_http_outgoing", "_http_server", "_tls_common",
  "_tls_wrap", "assert", "assert/strict", "async_hooks", "buffer", "child_process", "cluster", "console", "constants",
  "crypto", "dgram", "diagnostics_channel", "dns", "dns/promises", "domain", "events", "fs", "fs/promises", "http",
  "http2", "https", "inspector", "inspector/promises", "module", "net", "os", "path", "path/posix", "path/win32",
  "perf_hooks", "process", "punycode", "querystring", "readline", "readline/promises", "repl", "stream",
  "stream/consumers", "stream/promises", "stream/web", "string_decoder", "sys", "timers", "timers/promises", "tls",
  "trace_events", "tty", "url", "util", "util/types", "v8", "vm", "wasi", "worker_threads", "zlib", "node:ffi",
  "node:sea", "node:sqlite", "node:test", "node:test/reporters",
]);

function isBuiltin(specifier: string): boolean {
  return builtinModules.some((name) => specifier === name || specifier === `node:${name}`);
}

const compileCacheStatus = Object.freeze({ __proto__: null, FAILED: 0, ENABLED: 1, ALREADY_ENABLED: 2, DISABLED: 3 });

// All code is compiled already, and stack traces name the original source, so there is no cache and no source map.
export default Object.assign(Module, {
  builtinModules,
  isBuiltin,
  globalPaths: [],
  constants: Object.freeze({ __proto__: null, compileCacheStatus }),
  enableCompileCache: () => ({ status: compileCacheStatus.DISABLED }),
  flushCompileCache() {},
  getCompileCacheDir: () => undefined,
  findSourceMap: () => undefined,
  getSourceMapsSupport: () => ({ __proto__: null, enabled: false, nodeModules: false, generatedCode: false }),
});
