/** Loaded into a process with `--expose-gc`. It answers each message with the bytes that a full collection leaves. */
process.on('message', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.send(heapUsed + external);
});
process.channel.unref();
