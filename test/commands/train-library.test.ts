import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { train } from "../../dist/commands/train/train.js";
import { seenInTraining } from "../../dist/decider/model.js";
import { deciderPolicy } from "../../dist/decider/policy.js";
import { defendTheCenter as scene } from "../../dist/doom/defend-the-center/scene.js";
import { playEpisode } from "../../dist/emulator/play-episode.js";
import { packagePath, sha256 } from "../../dist/io/files.js";
import { resolveSchedule } from "../../dist/schedules/schedules.js";
import { scratchFile } from "../support/cli.js";

const QUICK = { seeds: "700000..700004", steps: 200 };
const DAGGER = { ...QUICK, daggerRounds: 2, daggerGames: 4, schedule: "iid:20%" };
const ONE_THREAD = { threads: 1 };

test("DAgger's first round holds the states that the imitating decider reaches on the schedule", async () => {
  const imitation = await train(QUICK, ONE_THREAD);
  const { rounds, model, examples } = await train(DAGGER, ONE_THREAD);
  const policy = deciderPolicy(imitation.model, scene);
  const states = [];
  for (const seed of [700005, 700006, 700007, 700008]) {
    const teacher = scene.teacher.start(seed);
    await playEpisode(scene, policy, resolveSchedule("iid:20%", scene), seed, {
      observer: (observation, decision, tick) =>
        states.push({
          sentence: scene.sentences.plain(observation),
          differs: decision !== teacher.decide(observation, tick),
        }),
    });
  }
  expect(rounds[1]).toMatchObject({
    seeds: "700005..700008",
    rows: states.length,
    disagreement: states.filter(({ differs }) => differs).length / states.length,
  });
  expect(states.every(({ sentence }) => seenInTraining(model, sentence))).toBe(true);
  expect(states.every(({ sentence }) => seenInTraining(imitation.model, sentence))).toBe(false);
  expect(examples.training + examples.validation + examples.calibration).toBe(
    rounds[0].rows + rounds[1].rows + rounds[2].rows,
  );
});

test("the volume control has exactly DAgger's rows in each part, from new teacher games", async () => {
  const dagger = await train(DAGGER, ONE_THREAD);
  const control = await train({ ...DAGGER, volumeControl: true }, ONE_THREAD);
  expect(control.examples).toEqual(dagger.examples);
  expect(control.rounds[3]).toMatchObject({
    kind: "volume-control",
    schedule: "paused",
    seeds: "700013..700052",
  });
  expect(control.model.metadata.seeds).toEqual([{ first: 700000, last: 700052 }]);
  expect(control.model.sentenceHashes.length).not.toBe(dagger.model.sentenceHashes.length);
});

test("it imitates an awaited teacher whose actions are lists, among candidates that change", async () => {
  const file = scratchFile(
    "scene.mjs",
    `const offer = (tick) => [0, 1, 2].slice(tick % 2).map((door) => ({ name: "d" + door, description: "door " + door, action: [door] }));
    export default {
      tickMs: 20, lag: 0, idle: [0], metrics: { ticks: { count: "ticks", better: "higher" } },
      candidates: offer,
      sentences: { plain: (tick) => "key " + Math.max(1, tick % 3) },
      teacher: { start: () => ({ decide: async (tick) => [Math.max(1, tick % 3)] }) },
      start: () => ({ tick: 0, done: false, observe() { return this.tick; }, step() { this.done = ++this.tick === 12; }, counts: () => ({}) }),
    };`,
  );
  const { validation, examples } = await train({ ...QUICK, scene: file }, ONE_THREAD);
  expect(examples).toEqual({ training: 36, validation: 12, calibration: 12 });
  expect(validation.agreement).toBe(1);
});

test.each(["defend-the-center", "deadly-corridor"])(
  "the default recipe rebuilds the original decider of %s bit for bit",
  async (name) => {
    const bundled = readFileSync(packagePath(`models/${name}/original.safetensors`));
    expect((await train({ scene: name })).sha256).toBe(sha256(bundled));
  },
);

test.each([
  [{ seeds: "1..2" }, /--seeds: expected 3 to 100000 games/],
  [{ steps: 0 }, /--steps: expected a whole number from 1/],
  [{ sentence: "long" }, /has no "long". It has plain, ranked/],
  [{ schedule: "iid:8%" }, /--schedule applies to DAgger/],
  [{ daggerRounds: 1, schedule: "iid:100%" }, /under 100%/],
  [{ daggerRounds: 0, volumeControl: true }, /needs at least one/],
  [{ scene: "conveyor", daggerRounds: 1 }, /no decision changes the parts/],
  [{ teacher: "idle" }, /seed 7\d+: the teacher chose 0, which is none of the candidates/],
  [{ seeds: "4294967293..4294967295", steps: 1, daggerRounds: 1 }, /those end at 4294967295/],
])("%j is refused", async (options, message) => {
  await expect(train(options, ONE_THREAD)).rejects.toThrow(message);
});
