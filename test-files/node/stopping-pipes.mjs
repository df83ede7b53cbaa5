// A pipe that stops lets what it has read be written first.

for (const ending of ["close", "source fails", "sink fails", "sink aborts"]) {
  const [log, aborter] = [[], new AbortController()];
  let count = 0;
  const source = {
    pull(controller) {
      if (count === 3) return controller.error("from the source");
      controller.enqueue(count++);
      if (count === 3 && ending === "close") controller.close();
    },
    cancel: (reason) => void log.push(`cancel ${reason}`),
  };
  const sink = {
    async write(chunk) {
      log.push(`start ${chunk}`);
      if (chunk === 1 && ending === "sink aborts") aborter.abort("by signal");
      await new Promise((resolve) => setTimeout(resolve, 1));
      if (chunk === 1 && ending === "sink fails") throw "from the sink";
      log.push(`end ${chunk}`);
    },
    close: () => void log.push("close"),
    abort: (reason) => void log.push(`abort ${reason}`),
  };
  const piped = new ReadableStream(source, { highWaterMark: 0 }).pipeTo(new WritableStream(sink), { signal: aborter.signal });
  console.log(ending, await piped.catch((reason) => reason), log);
}
