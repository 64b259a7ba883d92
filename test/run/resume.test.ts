import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { split } from "tickgap";
import { expect, it, vi } from "vitest";
import { createRandom } from "../../src/engine/random.js";
import { BIN, contentsOf, expectRefusal, scratchFolder, tickgap } from "../support/cli.js";

const COMMAND = "split --policy wide-cone --seeds 1..60 --threads 1";
const OPTIONS = { policy: "wide-cone", seeds: "1..60" };

/** Runs until some jobs are done, and aborts. */
async function interrupt(out, options = OPTIONS) {
  const controller = new AbortController();
  const onProgress = ({ activity, done }) => activity === "playing" && done === 5 && controller.abort();
  await expect(split(options, { out, signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
}

it("resumes 6 runs that were killed at random moments to the bytes of an unbroken one", {
  timeout: 600_000,
}, async () => {
  const whole = scratchFolder();
  const startedAt = performance.now();
  await tickgap(`${COMMAND} --out ${whole}`);
  const durationMs = performance.now() - startedAt;
  const random = createRandom(0, "kills");
  let midway = 0;
  for (let kill = 0; kill < 6; kill++) {
    const out = scratchFolder();
    const child = spawn(process.execPath, [BIN, ...COMMAND.split(" "), "--out", out], { stdio: "ignore" });
    const exit = once(child, "exit");
    // Before the folder is claimed, there would be nothing to resume.
    await vi.waitUntil(() => readdirSync(out).length > 0, { timeout: 60_000, interval: 5 });
    await sleep(0.7 * random() * durationMs);
    child.kill("SIGKILL");
    await exit;
    if (existsSync(join(out, "unfinished.jsonl"))) midway++;
    expect(await tickgap(`${COMMAND} --out ${out}`)).toMatchObject({ code: 0 });
    expect(contentsOf(out)).toEqual(contentsOf(whole));
  }
  expect(midway).toBeGreaterThan(0);
});

it("takes finished episodes from the journal, and passes over half a line", async () => {
  const out = scratchFolder();
  await interrupt(out);
  const journal = join(out, "unfinished.jsonl");
  const lines = readFileSync(journal, "utf8").trimEnd().split("\n");
  writeFileSync(journal, `${[...lines, lines.pop().replace(/"kills":\d+/, '"kills":4321')].join("\n")}\n`);
  appendFileSync(journal, '["half a li');
  const { rows } = await split(OPTIONS, { out });
  expect(rows.filter(({ counts }) => counts.kills === 4321)).toHaveLength(1);
});

it("refuses to resume another plan", async () => {
  const out = scratchFolder();
  await interrupt(out);
  await expectRefusal(
    `${COMMAND} --margin 3 --out ${out}`,
    /unfinished run of another plan: it differs in margin/,
  );
});

it.skipIf(process.platform === "win32")(
  "says when it cannot write, and keeps the finished episodes",
  async () => {
    const out = scratchFolder();
    // A limit on the size of files makes writes fail halfway, as a full disk does.
    const script = `trap "" XFSZ; ulimit -f 40; exec "$@"`;
    const child = spawn("sh", [
      "-c",
      script,
      "sh",
      process.execPath,
      BIN,
      ...COMMAND.split(" "),
      "--out",
      out,
    ]);
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    expect({ code, stderr: stderr.join("") }).toEqual({
      code: 2,
      stderr: expect.stringMatching(/error: Cannot write .*: file too large/),
    });
    expect(contentsOf(out)["unfinished.jsonl"].split("\n").length).toBeGreaterThan(5);
    expect((await split(OPTIONS, { out })).rows).toEqual((await split(OPTIONS)).rows);
  },
);

it("refuses to resume with a policy whose weights have changed meanwhile", async () => {
  const [folder, out] = [scratchFolder(), scratchFolder()];
  const options = { ...OPTIONS, policy: join(folder, "policy.mjs") };
  writeFileSync(options.policy, 'import buttons from "./weights.mjs"; export const policy = () => buttons;');
  writeFileSync(join(folder, "weights.mjs"), "export default 5;");
  await interrupt(out, options);
  writeFileSync(join(folder, "weights.mjs"), "export default 6;");
  await expect(split(options, { out })).rejects.toThrow(
    /unfinished run of another plan: it differs in \S*weights\.mjs\./,
  );
});
