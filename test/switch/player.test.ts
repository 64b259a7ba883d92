import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { COMMAND_SCENES } from "../../src/doom/commands/scenes.js";
import { localRunner } from "../../src/emulator/scene-runner.js";
import { policySpec, resolvePolicy } from "../../src/loaders/policies.js";
import { parseScene } from "../../src/loaders/scenes.js";
import { resolveSchedule } from "../../src/schedules/schedules.js";
import type { Commanded } from "../../src/switch/commanded.js";
import { TRIGGERS, TriggerGate } from "../../src/switch/gate.js";
import { Switch, type SwitchEvent, type SwitchParts } from "../../src/switch/switch.js";
import { oracleThinker, type Question, questionAbout } from "../../src/switch/thinker.js";
import { scaleWindows } from "../../src/switch/windows.js";
import { request, windows } from "./support.js";

const options = ["wait", "explore", "retreat"].map((name) => ({ name, description: name, action: name }));
const toy = {
  tickMs: 100,
  candidates: () => options,
  sentences: { plain: () => "calm" },
  commands: {
    instructions: "Play.",
    gameMs: 180_000,
    explore: "explore",
    situation: (observation: object) => observation,
    restate: (observation: object, changes: object) => ({ ...observation, ...changes }),
  },
} as unknown as Commanded;

/** An actor that always waits, an open gate and a thinker that says to retreat for 1 s, asked every 5 ticks. */
async function script(parts: Partial<SwitchParts>, requests = 16, observe = request) {
  const events: SwitchEvent[] = [];
  const player = new Switch({
    scene: toy,
    seed: 0,
    actor: { decide: () => "wait" },
    mode: "switch",
    gate: { reasons: (_, failed) => [failed ? "failed" : "loop"], record() {} },
    rules: { commit: false, minHoldTicks: 0, windows },
    thinker: () => ({ choice: "retreat", thought: "Back off.", holdSeconds: 1 }),
    thinkingTicks: () => 12,
    onEvent: (event) => events.push(event),
    ...parts,
  }).asPausedPlayer();
  let commands = "";
  for (let tick = 0; tick < 5 * requests; tick += 5)
    commands += ((await player.decide(observe(tick), tick)) as string)[0];
  const thoughtsAt = events.flatMap((event) => (event.kind === "thought" ? event.tick : []));
  return { commands, events, thoughtsAt };
}

test.each([
  [1, "wrwwww"],
  [10, "wwrwww"],
  [11, "wwwrww"],
  [15, "wwwrww"],
  [16, "wwwwrw"],
])(
  "an answer after %i ticks changes the command from the first request after it arrives",
  async (ticks, expected) => {
    // The plan dates from the request before, so a hold of two requests overrides one.
    expect((await script({ thinkingTicks: () => ticks }, 6)).commands).toBe(expected);
  },
);

test("the cool-down runs from the start of a thought, failed or not", async () => {
  expect((await script({}, 25)).thoughtsAt).toEqual([0, 60, 120]);
  const failing = await script({ thinker: () => ({ failure: "timeout" }) }, 25);
  expect(failing).toMatchObject({ thoughtsAt: [0, 60, 120], commands: "w".repeat(25) });
});

test("no thought starts while one runs or a plan is active", async () => {
  expect((await script({ thinkingTicks: () => 70 }, 20)).thoughtsAt).toEqual([0, 75]);
});

test("a choice that is not on offer gives no plan, and is a failure", async () => {
  const { commands, events } = await script({ thinker: () => ({ choice: "fly" }) });
  expect(commands).toBe("w".repeat(16));
  expect(events[1]).toMatchObject({ kind: "thought", reply: { failure: "not-offered" } });
});

test("a committed plan that is blocked clears the cool-down, and is a reason on the next request", async () => {
  const observe = (tick: number) =>
    request(tick, tick === 25 ? { command: "retreat", status: "blocked" } : {});
  const { commands, thoughtsAt, events } = await script(
    { rules: { commit: true, minHoldTicks: 0, windows } },
    7,
    observe,
  );
  expect({ commands, thoughtsAt }).toEqual({ commands: "wwwrrww", thoughtsAt: [0, 30] });
  expect(events.at(-2)).toMatchObject({ reasons: ["failed"] });
});

test("the rule control explores at once for 3 s, and thinks nothing", async () => {
  expect(await script({ mode: "rule" }, 14)).toMatchObject({ commands: "eeeeeewwwwwwee", thoughtsAt: [] });
});

test("advice reaches the actor for the hold, and the actor still decides", async () => {
  const heard: unknown[] = [];
  const actor = { decide: ({ advice }: { advice?: string }) => heard.push(advice) && "wait" };
  expect((await script({ mode: "advise", actor }, 5)).commands).toBe("wwwww");
  expect(heard).toEqual([undefined, undefined, undefined, "Back off.", undefined]);
});

test("mode off never opens", async () => {
  expect(await script({ mode: "off" }, 4)).toMatchObject({ commands: "wwww", thoughtsAt: [] });
});

test("the thinker is told the actor's own last ten decisions, with their top probability", async () => {
  const questions: Question[] = [];
  await script({
    actor: { decide: async () => "wait", probabilities: () => [0.2, 0.7, 0.1] },
    thinker: (question) => {
      questions.push(question);
      return { choice: "retreat", thought: "Back off." };
    },
  });
  const { decisions = [], thoughts } = questions[1].game ?? {};
  expect(decisions.map(({ seconds }) => seconds)).toEqual([1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5]);
  expect(decisions.every(({ choice, confidence }) => choice === "wait" && confidence === 0.7)).toBe(true);
  expect(thoughts).toEqual(["Back off. (retreat)"]);
});

test("the oracle errs at its stated rate, and evenly among the other options", async () => {
  const oracle = oracleThinker(toy, { start: () => ({ decide: () => "wait" }) }, 0.3);
  const counts: Record<string, number> = { wait: 0, explore: 0, retreat: 0 };
  for (let tick = 0; tick < 3000; tick++)
    counts[(await oracle(questionAbout(toy, {}), { seed: 1, tick, observation: {} })).choice as string] +=
      1 / 3000;
  expect(counts).toEqual({
    wait: expect.closeTo(0.7, 1.3),
    explore: expect.closeTo(0.15, 1.3),
    retreat: expect.closeTo(0.15, 1.3),
  });
});

describe.each(Object.entries(COMMAND_SCENES))("on %s", (name, scene) => {
  async function play(seed: number, parts?: Partial<SwitchParts>) {
    const { policy } = await resolvePolicy(policySpec("original"), parseScene(name), { timeoutMs: 1000 });
    const rules = {
      triggers: TRIGGERS,
      unsureBelow: 0.6,
      commit: false,
      minHoldTicks: 0,
      windows: scaleWindows(0.1, scene.tickMs),
    };
    const start = () =>
      new Switch({
        ...{ scene, seed, rules, actor: policy.start(seed), gate: new TriggerGate(rules) },
        ...{ mode: "switch", thinker: () => ({ choice: "wait" }), thinkingTicks: () => 1 },
        ...parts,
      } as SwitchParts).asPausedPlayer();
    return localRunner(scene).play(parts ? { start } : policy, resolveSchedule("iid:20%", scene), seed, {
      fingerprint: true,
    });
  }

  test("a gate that never opens, or a thinker that never answers, gives exactly the actor's episodes", async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(1000), async (seed) => {
        const alone = await play(seed);
        expect(
          await play(seed, { gate: new TriggerGate({ triggers: [], unsureBelow: 1, windows }) }),
        ).toEqual(alone);
        expect(await play(seed, { thinkingTicks: () => 1e9 })).toEqual(alone);
        expect(await play(seed, { thinker: () => ({ failure: "timeout" }) })).toEqual(alone);
      }),
      { numRuns: 4 },
    );
    expect(await play(2, {})).not.toEqual(await play(2));
  });
});

describe("a deployed switch", () => {
  const scene = {
    tickMs: 100,
    actions: ["wait", "retreat"].map((name) => ({ name, description: name, action: name })),
  };
  const gate = { reasons: () => ["loop"], record() {} };

  test("goes on with the actor while the thinker thinks, and follows the plan once it comes", async () => {
    const replies = [];
    const agent = new Switch({
      scene,
      gate,
      actor: { decide: () => "wait" },
      thinker: () => new Promise((reply) => replies.push(reply)),
    });
    expect(new Set(Array.from({ length: 100 }, () => agent.step({})))).toEqual(new Set(["wait"]));
    expect(replies).toHaveLength(1);
    replies[0]({ choice: "retreat" });
    await new Promise(setImmediate);
    expect(agent.step({})).toBe("retreat");
  });

  test("reports a thinker that throws, and plays on", async () => {
    const events = [];
    const thinker = () => Promise.reject(new Error("down"));
    const agent = new Switch({
      scene,
      gate,
      actor: { decide: () => "wait" },
      thinker,
      onEvent: (event) => events.push(event),
    });
    agent.step({});
    await new Promise(setImmediate);
    expect(agent.step({})).toBe("wait");
    expect(events.find(({ kind }) => kind === "thought").reply).toEqual({ failure: "server", error: "down" });
  });
});
