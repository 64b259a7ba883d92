import { copyFileSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { policySpec } from "../../src/loaders/policies.js";
import { parseScene } from "../../src/loaders/scenes.js";
import { admit } from "../../src/run/queue/admission.js";
import { connectRedis } from "../../src/run/queue/redis.js";
import { parseSchedule } from "../../src/schedules/schedules.js";
import { expectRefusal, ROOT, scratchFolder, tickgap } from "../support/cli.js";
import { hasRedis, startRedis, startWorker } from "../support/redis.js";

const ORIGINAL = join(ROOT, "models/defend-the-center/original.safetensors");

function linesInJournal(out) {
  const path = join(out, "unfinished.jsonl");
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").length : 0;
}

describe.skipIf(!hasRedis)("with Redis", () => {
  const split = "split --policy original --seeds 1..300 --json";

  it("gives the local result from two workers, one of them killed midway", async () => {
    const { url } = await startRedis();
    const [doomed] = await Promise.all([startWorker(url), startWorker(url)]);
    const out = scratchFolder();
    const queued = tickgap(`${split} --queue ${url} --out ${out}`);
    await vi.waitUntil(() => linesInJournal(out) > 30, { timeout: 60_000, interval: 10 });
    doomed.kill("SIGKILL");
    const local = await tickgap(split);
    expect(await queued).toMatchObject({ code: 0, stdout: local.stdout });
  });

  it("keeps the finished episodes when Redis goes away, and shows no password", async () => {
    const { redis, url } = await startRedis();
    await startWorker(url);
    const out = scratchFolder();
    const refusal = expectRefusal(
      `${split} --queue ${url} --out ${out}`,
      /error: Lost Redis at redis:\/\/127(?!.*hunter2)/s,
    );
    await vi.waitUntil(() => linesInJournal(out) > 10, { timeout: 60_000, interval: 10 });
    redis.kill("SIGKILL");
    await refusal;
    expect(linesInJournal(out)).toBeGreaterThan(10);
    await expectRefusal(`${split} --queue ${url}`, /Cannot reach Redis at redis:\/\/127.*ECONNREFUSED/);
  });

  it("names the database to a worker, and no password", async () => {
    const { url } = await startRedis();
    const { connection, address } = await connectRedis(`${url}/3`, false);
    connection.disconnect();
    expect(address).toMatch(/^redis:\/\/127.0.0.1:\d+\/3$/);
  });

  it("sends its jobs again when Redis has lost them", async () => {
    const { url } = await startRedis();
    const client = new Redis(url);
    onTestFinished(() => client.disconnect());
    const command = "play --policy teacher --seeds 1..50 --json";
    const queued = tickgap(`${command} --queue ${url}`);
    await vi.waitUntil(() => client.llen("bull:tickgap:wait"), { timeout: 60_000 });
    await client.flushall();
    await startWorker(url);
    const { stdout } = await tickgap(command);
    expect(await queued).toMatchObject({
      code: 0,
      stdout,
      stderr: expect.stringMatching(/has lost 1 of the run's jobs/),
    });
  });

  it("runs a user's file only where the worker has the same one", async () => {
    const { url } = await startRedis();
    const [here, there] = [scratchFolder(), scratchFolder()];
    await startWorker(url, there);
    const command = `play --policy mine.safetensors --seeds 1..5 --queue ${url}`;
    copyFileSync(ORIGINAL, join(here, "mine.safetensors"));
    writeFileSync(join(there, "mine.safetensors"), "another model");
    await expectRefusal(command, /its copy of mine.safetensors differs/, { cwd: here });
    copyFileSync(ORIGINAL, join(there, "mine.safetensors"));
    expect(await tickgap(command, { cwd: here })).toMatchObject({ code: 0 });
  });
});

describe("a worker's admission", () => {
  const jobNaming = (input) => ({ job: { kind: "play", input }, files: {}, build: "ours" });

  it("refuses another build", () => expect(() => admit(jobNaming({}), "other")).toThrow(/another build/));

  it("refuses a file that the job names but gives no hash for", () => {
    for (const input of [
      { policy: policySpec("./LICENSE") },
      { scene: { ...parseScene("a.py"), name: "./LICENSE" } },
      { schedules: [parseSchedule("latency:LICENSE")] },
    ]) {
      expect(() => admit(jobNaming(input), "ours")).toThrow(/LICENSE differs/);
    }
  });

  it("holds a job's probes to the same rule", () => {
    const probe = { name: "p", hash: "", job: { kind: "play", input: { policy: policySpec("./LICENSE") } } };
    expect(() => admit({ ...jobNaming({}), probes: [probe] }, "ours")).toThrow(/LICENSE differs/);
  });

  it("does not take a thinker's words for a file", () => {
    const job = jobNaming({ arm: "latency: high", known: [{ thought: "Latency: the enemy is near." }] });
    expect(admit(job, "ours")).toMatchObject(job);
  });

  it("refuses a file outside its folder, also behind a link", () => {
    const [inside, outside] = [scratchFolder(), scratchFolder()];
    writeFileSync(join(outside, "policy.js"), "");
    symlinkSync(join(outside, "policy.js"), join(inside, "link.js"));
    vi.spyOn(process, "cwd").mockReturnValue(inside);
    onTestFinished(() => void vi.restoreAllMocks());
    for (const source of [join(outside, "policy.js"), join(inside, "link.js")]) {
      expect(() => admit(jobNaming({ policy: policySpec(source) }), "ours")).toThrow(/outside its folder/);
    }
  });
});
