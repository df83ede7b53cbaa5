// A file of its own, since naming this stream compiles in the classes of streams.

export default (process as Process & { stdout: object }).stdout;
