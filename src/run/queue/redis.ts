import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { Redis } from "ioredis";
import { packagePath, readBytes, sha256 } from "../../io/files.js";
import { codedError, InputError, messageOf, option } from "../../io/input-error.js";
import type { Job, Probe } from "../job.js";

export const QUEUE_NAME = "tickgap";
const CONNECT_TIMEOUT_MS = 5000;

/** A job on the queue, with what a worker must have to give the same answer as the machine that asked. */
export interface QueuedJob {
  readonly job: Job;
  readonly probes: readonly Probe[];
  /** Tells one run's jobs from another's. */
  readonly run: string;
  /** The SHA-256 of each file that the run names, by its path. */
  readonly files: Readonly<Record<string, string>>;
  readonly build: string;
}

export interface RedisLink {
  readonly bullmq: typeof import("bullmq");
  readonly connection: Redis;
  /** With its database's number and without its password, for messages. */
  readonly address: string;
}

/** A hash of this package's code and models. Two builds of one version number can still play differently. */
export function buildHash(): string {
  const hashes = ["dist", "models", "python"].flatMap((folder) =>
    readdirSync(packagePath(folder), { recursive: true, encoding: "utf8" })
      .filter((name) => /\.(js|wasm|safetensors|py)$/.test(name))
      .map((name) => sha256(readBytes(join(packagePath(folder), name)))),
  );
  return sha256(hashes.sort().join());
}

/** Connects, or says why not. A link that is lost later stays lost unless `reconnect` is set. */
export async function connectRedis(url: string, reconnect: boolean): Promise<RedisLink> {
  if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) {
    throw new InputError("expected a URL such as redis://127.0.0.1:6379.", option("queue"));
  }
  const { protocol, host, pathname, searchParams } = new URL(url);
  const database = pathname.slice(1) || searchParams.get("db") || "";
  const address = `${protocol}//${host}${/^\d+$/.test(database) ? `/${database}` : ""}`;
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new InputError(
      "--queue needs two optional packages. Install them beside tickgap: npm install bullmq ioredis",
    );
  });

  let connected = false;
  const connection = new Redis(url, {
    lazyConnect: true,
    // BullMQ asks for this, since its commands block.
    maxRetriesPerRequest: null,
    retryStrategy: () => (connected && reconnect ? 1000 : null),
  });
  // The first event has the cause. The promise only says that the connection closed.
  let cause: unknown;
  connection.on("error", (error) => {
    cause ??= error;
  });
  const timer = setTimeout(() => {
    cause ??= `no answer in ${CONNECT_TIMEOUT_MS / 1000} s`;
    connection.disconnect();
  }, CONNECT_TIMEOUT_MS);
  try {
    await connection.connect();
    await connection.ping();
  } catch (error) {
    connection.disconnect();
    const reason = cause ?? error;
    throw codedError(
      "queue-failed",
      `Cannot reach Redis at ${address}: ${messageOf(reason) || (reason as NodeJS.ErrnoException).code}`,
    );
  } finally {
    clearTimeout(timer);
  }
  connected = true;
  return { bullmq, connection, address };
}
