import { join } from "node:path";
import { expect, test } from "vitest";
import { parseScene, resolveScene } from "../../dist/loaders/scenes.js";
import catchScene from "../../examples/catch/scene.js";
import { checkScene } from "../../src/emulator/conformance.js";
import { ROOT } from "../support/cli.js";

test.each([
  "defend-the-center",
  "deadly-corridor",
  "defend-the-center-commands",
  "deadly-corridor-commands",
  "conveyor",
  "examples/tracking.json",
])("%s conforms", async (name) => {
  const scene = await resolveScene(parseScene(name.includes("/") ? join(ROOT, name) : name));
  await expect(checkScene(scene, [1])).resolves.toBeUndefined();
});

test("the example scene conforms", () => expect(checkScene(catchScene)).resolves.toBeUndefined());

let shared = 0;

function counter(episode = {}, scene = {}) {
  return {
    tickMs: 10,
    lag: 0,
    idle: 0,
    metrics: { score: { count: "score", better: "higher" } },
    start: () => ({
      tick: 0,
      score: 0,
      done: false,
      observe() {
        return this.tick;
      },
      step() {
        this.done = ++this.tick === 10;
      },
      counts() {
        return { score: this.score };
      },
      ...episode,
    }),
    ...scene,
  };
}

test.each([
  [/tickMs/, counter({}, { tickMs: 0 })],
  [/needs "score"/, counter({ counts: () => ({}) })],
  [/score: expected a finite number/, counter({ score: Number.NaN })],
  [/seed: every episode has a column/, counter({ counts: () => ({ seed: 1 }) })],
  [/raise it by 1/, counter({ step() {} })],
  [/must be synchronous/, counter({ async step() {} })],
  [/changed the next observation/, counter({ observe: () => shared++ })],
  [/two different episodes/, counter({ counts: () => ({ score: shared++ }) })],
  [
    /ticks go unobserved/,
    counter({
      observe() {
        this.score++;
      },
    }),
  ],
  [
    /disturb each other/,
    counter(
      {},
      {
        start() {
          shared = 0;
          return counter({
            step() {
              this.score = ++shared;
              this.done = ++this.tick === 10;
            },
          }).start();
        },
      },
    ),
  ],
  [
    /teacher, seed 0: The policy does not repeat/,
    counter({}, { teacher: { start: () => ({ decide: () => shared++ }) } }),
  ],
])("a faulty scene fails with %s", async (message, scene) => {
  await expect(checkScene(scene)).rejects.toThrow(message);
});
