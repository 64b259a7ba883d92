import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { COMMAND_SCENES } from "../../../src/doom/commands/scenes.js";
import { playEpisode } from "../../../src/emulator/play-episode.js";
import { resolveSchedule } from "../../../src/schedules/schedules.js";
import { mean } from "../../../src/stats/moments.js";

const center = COMMAND_SCENES["defend-the-center-commands"];
const corridor = COMMAND_SCENES["deadly-corridor-commands"];

/** Repeats a command until the executor has something to report. */
function carryOut(episode: ReturnType<typeof center.start>, command: string) {
  do episode.step(command);
  while (!episode.done && episode.observe().status === "running");
  return episode.observe();
}

describe("the executor", () => {
  test("kills the named enemy, reports arrived, and then spends no more bullets", () => {
    const episode = center.start(1);
    expect(carryOut(episode, "shoot_2")).toMatchObject({ command: "shoot_2", status: "arrived" });
    const counts = episode.counts();
    expect(counts.kills).toBe(1);
    for (let tick = 0; tick < 30; tick++) episode.step("shoot_2");
    expect(episode.counts().shots).toBe(counts.shots);
  });

  test("reports a dead or unknown target as unavailable", () => {
    const episode = center.start(1);
    carryOut(episode, "shoot_1");
    expect(carryOut(episode, "shoot_99").status).toBe("unavailable");
    expect(carryOut(episode, "shoot_1").status).toBe("unavailable");
  });

  test("reports a retreat into a wall and a target behind a wall as blocked", () => {
    expect(carryOut(corridor.start(1), "retreat")).toMatchObject({
      status: "blocked",
      x: expect.closeTo(-16, 0),
    });
    expect(carryOut(corridor.start(1), "shoot_5").status).toBe("blocked");
  });

  test("retreats 256 units, and advances back to the goal", () => {
    const episode = center.start(1);
    expect(carryOut(episode, "retreat")).toMatchObject({ status: "arrived", x: expect.closeTo(-260, -1) });
    const back = carryOut(episode, "advance");
    expect(back.status).toBe("arrived");
    expect(Math.hypot(back.x, back.y)).toBeLessThan(24);
  });

  test("explores for one whole turn", () => {
    const { status, angleDegrees } = carryOut(center.start(1), "explore");
    expect(status).toBe("arrived");
    expect(Math.min(angleDegrees, 360 - angleDegrees)).toBeLessThan(4);
  });

  test("refuses what is no command", () => {
    expect(() => center.start(1).step(4 as never)).toThrow(/A command is .* but the policy chose 4/);
  });
});

describe.each(Object.entries(COMMAND_SCENES))("%s", (_, scene) => {
  const oracle = scene.teacher as NonNullable<typeof scene.teacher>;

  test("the oracle picks one of at least two distinct options", async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(), fc.constantFrom("iid:8%", "fixed:200ms"), async (seed, schedule) => {
        await playEpisode(scene, oracle, resolveSchedule(schedule, scene), seed, {
          observer({ options }, decision) {
            const names = new Set(options.map(({ name }) => name));
            if (names.size !== options.length || names.size < 2 || !names.has(decision as string))
              expect.fail(`${decision} among ${[...names]}`);
          },
        });
      }),
      { numRuns: 20 },
    );
  });

  test("the stated length of a game is the oracle's", async () => {
    const ticks = [];
    for (let seed = 700_000; seed < 700_050; seed++)
      ticks.push((await playEpisode(scene, oracle, resolveSchedule("paused", scene), seed)).ticks);
    expect((mean(ticks) * scene.tickMs) / scene.commands.gameMs).toBeCloseTo(1, 0.7);
  });

  test("advice ends the sentence, and reordered options are the candidates", () => {
    const observation = scene.start(1).observe();
    const options = [...observation.options].reverse();
    const restated = scene.commands.restate(observation, { advice: "Wait.", options });
    expect(scene.sentences.plain(restated)).toBe(`${scene.sentences.plain(observation)} | advice: Wait.`);
    expect(scene.candidates(restated)).toEqual(options);
  });
});

test("advancing leads to the corridor's armour", async () => {
  const { counts } = await playEpisode(
    corridor,
    corridor.teacher as never,
    resolveSchedule("paused", corridor),
    2,
  );
  expect(counts.reward).toBeGreaterThan(2000);
});
