// The process that pool-in-folder.ts starts. It lives as long as its channel does.
import { createPool } from "./pool.js";
import type { PoolReply, PoolRequest } from "./pool-in-folder.js";

const { threads, machine } = JSON.parse(process.argv[2]);
const pool = createPool(threads, machine);

// Ctrl-C reaches the whole process group, and it is the parent that stops the run in order.
process.on("SIGINT", () => {});
const stop = (): void => void pool.close().finally(() => process.exit());
process.on("disconnect", stop);
if (!process.connected) stop();
process.on("message", async ({ id, job, probes }: PoolRequest) => {
  const reply = await pool.run(job, probes).catch((fault) => ({ fault }));
  process.send?.({ id, reply } satisfies PoolReply, () => {});
});
