import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forecast, play } from "../../dist/index.js";
import { scratchFolder, tickgap } from "../support/cli.js";

/** A point that must stay on a target, which drifts steadily or jumps at random. */
function tracking(drift) {
  const folder = scratchFolder();
  const [scene, policy] = ["scene.mjs", "policy.mjs"].map((name) => join(folder, name));
  writeFileSync(
    scene,
    `export default { tickMs: 10, idle: [0], metrics: { error: { count: "error", better: "lower" } },
  start(seed) { let [offset, error, state] = [(seed % 7) - 3, 0, seed % 1e6 + 1];
    const noise = () => { state = (state * 48271) % 2147483647; return (state % 1000) / 1000 - 0.5; };
    return { tick: 0, get done() { return this.tick === 50; }, observe: () => ({ offset, note: "text" }), counts: () => ({ error }),
      step([move]) { const before = offset; this.tick++; offset = ${drift}; error += Math.abs(offset); } }; } };`,
  );
  writeFileSync(policy, "export const policy = ({ offset }) => [Math.max(-1, Math.min(-offset, 1))];");
  return { folder, options: { scene, policy, schedule: "none", lag: 3, seeds: "1..40", ticks: 12_000 } };
}

test("it recovers the loss, gives the same bytes on any number of threads, and goes on after an interruption", async () => {
  const { folder, options } = tracking("offset + move + 0.2");
  const [one, other] = ["one", "other"].map((name) => join(folder, `${name}.safetensors`));
  const result = await forecast({ ...options, out: one }, { threads: 1 });
  expect(result.recovered).toBeGreaterThan(0.8);
  expect(result.rounds.at(-1).ticks).toBeLessThanOrEqual(options.ticks);
  const { ticks: _, ...played } = options;
  expect((await play({ ...played, policy: result.policy })).metrics.error.estimate).toBe(
    result.after.estimate,
  );
  await expect(play({ ...played, policy: result.policy, seeds: result.trainedOn })).rejects.toThrow(
    /was trained on/,
  );

  const stopping = new AbortController();
  const onProgress = ({ activity, done }) =>
    activity.includes("forecaster") && done === 1 && stopping.abort();
  await expect(
    forecast({ ...options, out: other }, { threads: 2, signal: stopping.signal, onProgress }),
  ).rejects.toThrow();
  expect(readdirSync(`${other}.unfinished`)).toContain("forecaster-round-1.safetensors");
  await forecast({ ...options, out: other }, { threads: 2 });
  expect(readFileSync(other).equals(readFileSync(one))).toBe(true);
  expect(existsSync(`${other}.unfinished`)).toBe(false);
  await expect(forecast({ ...options, trainingSeed: 2, out: one })).rejects.toThrow(/exists/);
});

test("it says when it did not help, and what that suggests", async () => {
  // The offset is a fresh draw on each tick, and only an answer that comes at once can cancel it.
  const { folder, options } = tracking("2 * noise(); error += 9 * Math.abs(before + move)");
  const flags = Object.entries({ ...options, ticks: 5000 }).map(([name, value]) => `--${name} ${value}`);
  const { stdout } = await tickgap(`forecast ${flags.join(" ")}`, { cwd: folder });
  expect(stdout.replace(/\s+/g, " ")).toMatch(/may be random\. Pictures and text \(note\) are not forecast/);
});
