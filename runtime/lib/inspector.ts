// What `node:inspector` says when no debugger listens.

export default { url: () => undefined, close() {} };
