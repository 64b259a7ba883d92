import { describe, expect, it } from "vitest";
import { readModel } from "../../src/decider/model-file.js";
import { deciderPolicy } from "../../src/decider/policy.js";
import { defendTheCenter as scene } from "../../src/doom/defend-the-center/scene.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { shadowed } from "../../src/emulator/shadow.js";
import { chunk, statelessPolicy } from "../../src/engine/policy.js";
import { resolveSchedule } from "../../src/schedules/schedules.js";
import { sum } from "../../src/stats/moments.js";

const actionOf = (wanted) => scene.actions.find(({ name }) => name === wanted).action;

async function hitsOf(policy, seed, schedule) {
  return (await playEpisode(scene, policy, schedule, seed)).counts.hits;
}

/** At each disagreement: the hits when the teacher takes over there, less those when it takes over just after. */
async function handoverTerms(policy, seed, schedule) {
  const ticks = [];
  const watched = shadowed(scene, policy, scene.teacher, ({ differ }, _, tick) => {
    if (differ) ticks.push(tick);
    return "policy";
  });
  await hitsOf(watched, seed, schedule);
  const teacherFrom = (first) =>
    hitsOf(
      shadowed(scene, policy, scene.teacher, (_, __, tick) => (tick >= first ? "teacher" : "policy")),
      seed,
      schedule,
    );
  const terms = [];
  for (const tick of ticks)
    terms.push({ tick, hits: (await teacherFrom(tick)) - (await teacherFrom(tick + 1)) });
  return terms;
}

describe("handing control to the teacher on Doom", () => {
  it("at each of the decider's disagreements in turn gives terms that sum to the teacher's hits less its own", async () => {
    const decider = deciderPolicy(readModel("models/defend-the-center/original.safetensors"), scene);
    const schedule = resolveSchedule("iid:8%", scene);
    const gaps = [];
    for (const seed of [860000, 860001, 860002]) {
      const terms = await handoverTerms(decider, seed, schedule);
      gaps.push((await hitsOf(scene.teacher, seed, schedule)) - (await hitsOf(decider, seed, schedule)));
      expect(sum(terms.map(({ hits }) => hits))).toBe(gaps.at(-1));
      expect(terms.length).toBeGreaterThan(1);
    }
    expect(gaps.some((gap) => gap !== 0)).toBe(true);
  });

  it("finds one planted disagreement, and its known term", async () => {
    // Paused, this game's teacher hits with all 26 bullets. One fired at nothing can never be among them.
    const paused = resolveSchedule("paused", scene);
    let plantedAt: number;
    const wasteful = {
      start(seed) {
        const player = scene.teacher.start(seed);
        return {
          decide(observation, tick) {
            const sentence = scene.sentences.plain(observation);
            if (/enemies 0.*gun ready/.test(sentence)) plantedAt ??= tick;
            return player.decide(observation, tick) | (tick === plantedAt ? actionOf("fire") : 0);
          },
        };
      },
    };
    const seed = 860000;
    expect((await playEpisode(scene, scene.teacher, paused, seed)).counts).toMatchObject({
      shots: 26,
      hits: 26,
    });
    expect(await handoverTerms(wasteful, seed, paused)).toEqual([{ tick: plantedAt, hits: 1 }]);
  });
});

describe("a shadowed policy", () => {
  const stage = { idle: [0, 0], actions: [{ name: "up", description: "", action: [0, 1] }] };

  function choicesOf(own, taught, actions = stage) {
    let seen: unknown;
    const policy = shadowed(
      actions,
      statelessPolicy(() => own),
      statelessPolicy(() => taught),
      (choices) => {
        seen = choices;
        return "policy";
      },
    );
    policy.start(0).decide("here", 0);
    return seen;
  }

  it("compares actions by value, and names those that are not on offer", () => {
    expect(choicesOf([0, 1], [0, 1])).toEqual({ teacher: "up", policy: "up", differ: false });
    expect(choicesOf([0, 0], [1, 1])).toEqual({ teacher: "[1,1]", policy: "idle", differ: true });
    const candidates = (observation) => [{ name: `leave ${observation}`, description: "", action: [1, 1] }];
    expect(choicesOf([0, 1], [1, 1], { ...stage, candidates })).toMatchObject({
      teacher: "leave here",
      policy: "up",
    });
  });

  it("refuses a chunk from either side", () => {
    expect(() => choicesOf(chunk([[0, 1]]), [0, 1])).toThrow(/chunk/);
    expect(() => choicesOf([0, 1], chunk([[0, 1]]))).toThrow(/chunk/);
  });
});
