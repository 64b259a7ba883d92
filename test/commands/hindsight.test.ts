import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { serve } from "../../dist/index.js";
import { parseModel } from "../../src/decider/model-file.js";
import { expectRefusal, tickgapJson } from "../support/cli.js";
import { projectWith } from "../support/user-files.js";

/** A push moves a dot, and the aim is the centre. Only the last push says where a late answer will find it. */
const DOT = `
const actions = [-1, 0, 1].map((action, at) => ({ name: ["left", "stay", "right"][at], description: ["go left", "keep still", "go right"][at], action }));
export default { tickMs: 10, lag: 1, idle: 0, actions, metrics: { off: { count: "off", better: "lower" } },
  sentences: { plain: (at) => "at " + ["zero", "one", "two", "three", "far"][Math.min(4, Math.abs(at))] + (at < 0 ? "west" : "east") },
  teacher: { start: () => ({ decide: (at) => -Math.sign(at) + 0 || 0 }) },
  start: (seed) => ({ tick: 0, at: (seed % 7) - 3, off: 0, get done() { return this.tick === 20; }, observe() { return this.at; },
    step(push) { this.at += push; this.tick++; if (this.tick > 10) this.off += Math.abs(this.at); }, counts() { return { off: this.off }; } }) };`;

it("hindsight training ends an oscillation that neither of its controls can", async () => {
  const cwd = projectWith({ "dot.mjs": DOT });
  const offWith = async (name, control = "") => {
    const run = "--scene dot.mjs --schedule none";
    await tickgapJson(
      `train ${run} --hindsight --seeds 100..169 --steps 600 --dagger-rounds 1 --dagger-games 20 --out ${name}.safetensors${control}`,
      { cwd },
    );
    return (await tickgapJson(`play ${run} --policy ${name}.safetensors --seeds 0..6`, { cwd })).totals.off;
  };
  expect(await offWith("full")).toBe(0);
  expect(await offWith("forgetful", " --last-decisions 0")).toBeGreaterThan(0);
  expect(await offWith("observed", " --labels observed")).toBeGreaterThan(0);
  const stored = (name) => readFileSync(join(cwd, `${name}.safetensors`));
  expect(parseModel(stored("full"), "").metadata).toMatchObject({
    lastDecisions: 2,
    recipe: { hindsight: true },
  });
  expect(
    ["full", "forgetful"].map((name) => /"version":"(\d)"/.exec(stored(name).toString("latin1"))[1]),
  ).toEqual(["2", "1"]);
  await expectRefusal("train --labels observed", /--labels: this goes with --hindsight/);
});

it("the bundled hindsight decider plays through serve as it does here, and beats the late teacher", async () => {
  const server = await serve({ policy: "hindsight", port: 0 });
  onTestFinished(server.close);
  const totalsOf = async (policy) =>
    (await tickgapJson(`play --policy ${policy} --seeds 1..2 --threads 2`)).totals;
  expect(await totalsOf(server.url)).toEqual(await totalsOf("hindsight"));
  await tickgapJson("split --policy hindsight --seeds 1..40 --require quality<0");
});
