// The subjects share one program, since most of its time goes into compiling the same library.
await import("./fs.mjs");
await import("./net.mjs");
await import("./process.mjs");
