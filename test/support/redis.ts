import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished, vi } from "vitest";
import { BIN, scratchFolder } from "./cli.js";

export const hasRedis = spawnSync("redis-server", ["--version"]).status === 0;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A process that has printed its greeting, and ends with the test. */
async function start(program, args, greeting, cwd = scratchFolder()) {
  const child = spawn(program, args, { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  await vi.waitUntil(() => output.includes(greeting), 60_000);
  return child;
}

export async function startRedis() {
  const port = await freePort();
  const flags = ["--bind", "127.0.0.1", "--port", `${port}`, "--save", "", "--requirepass", "hunter2"];
  return {
    redis: await start("redis-server", flags, "Ready to accept"),
    url: `redis://:hunter2@127.0.0.1:${port}`,
  };
}

export const startWorker = (url, cwd?, flags = []) =>
  start(process.execPath, [BIN, "worker", "--queue", url, "--threads", "1", ...flags], "Taking jobs", cwd);
