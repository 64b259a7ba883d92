// The round trip of `tickgap serve` on loopback, beside a server that does no work, and its memory under load.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { DOOM_SCENES } from "../dist/doom/scenes.js";
import { playEpisode } from "../dist/emulator/play-episode.js";
import { packagePath } from "../dist/io/files.js";
import { endpointOf } from "../dist/loaders/http/client.js";
import { askChoice, SYSTEM_ONE_PATH } from "../dist/loaders/http/system-one.js";
import { resolveSchedule } from "../dist/schedules/schedules.js";
import { quantileSorted } from "../dist/stats/interval.js";

export interface ServeFigures {
  readonly requests: number;
  readonly medianMs: number;
  readonly p99Ms: number;
  /** The same requests to a bare node:http server with a fixed reply. */
  readonly bareMedianMs: number;
  /** The server's resident memory after each fifth of the requests. */
  readonly residentMb: readonly number[];
}

const STAGES = 5;
const scene = DOOM_SCENES["defend-the-center"];

const BARE_SERVER = `
const reply = JSON.stringify({ answers: { action: { choice: "fire", probabilities: { fire: 1 } } } });
const server = require("node:http").createServer((request, response) => request.resume().on("end", () => response.end(reply)));
server.listen(0, "127.0.0.1", () => console.log(JSON.stringify({ url: "http://127.0.0.1:" + server.address().port })));`;

async function startServer(args: readonly string[]) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface({ input: child.stdout }), "line");
  return { child, endpoint: endpointOf(JSON.parse(line).url, SYSTEM_ONE_PATH), timeoutMs: 10_000 };
}

/** What the teacher meets in real games. */
async function collectSentences(count: number): Promise<string[]> {
  const sentences: string[] = [];
  for (let seed = 1; sentences.length < count; seed++) {
    await playEpisode(scene, scene.teacher, resolveSchedule("none", scene), seed, {
      observer: (observation) => sentences.push(scene.sentences.plain(observation)),
    });
  }
  return sentences.slice(0, count);
}

/** One request at a time, through our own client. The two servers take turns, so that both meet the same load. */
export async function benchServe(requests = 100_000): Promise<ServeFigures> {
  const sentences = await collectSentences(requests);
  const ours = await startServer([packagePath("dist/cli/bin.js"), "serve", "--port", "0", "--json"]);
  const bare = await startServer(["-e", BARE_SERVER]);
  const [oursMs, bareMs, residentMb]: number[][] = [[], [], []];
  const time = async (server: typeof ours, batch: readonly string[], timesMs: number[]): Promise<void> => {
    for (const sentence of batch) {
      const began = performance.now();
      await askChoice(server, sentence, scene.actions);
      timesMs.push(performance.now() - began);
    }
  };
  try {
    for (let stage = 0; stage < STAGES; stage++) {
      const batch = sentences.slice((stage * requests) / STAGES, ((stage + 1) * requests) / STAGES);
      await time(ours, batch, oursMs);
      await time(bare, batch.slice(0, batch.length / 4), bareMs);
      residentMb.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(ours.child.pid)])) / 1024);
    }
  } finally {
    for (const { child } of [ours, bare]) child.kill();
  }
  const quantile = (timesMs: number[], share: number): number =>
    quantileSorted(Float64Array.from(timesMs).sort(), share);
  return {
    requests,
    medianMs: quantile(oursMs, 0.5),
    p99Ms: quantile(oursMs, 0.99),
    bareMedianMs: quantile(bareMs, 0.5),
    residentMb,
  };
}
