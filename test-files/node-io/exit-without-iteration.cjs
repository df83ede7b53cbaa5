process.on("exit", (code) => console.log("exit", code));
delete Array.prototype[Symbol.iterator];
