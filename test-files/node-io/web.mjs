// The subjects share one program, since most of its time goes into compiling the same library.
await import("./http.mjs");
await import("./fetch.mjs");
await import("./tls.mjs");
