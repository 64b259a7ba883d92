import fc from "fast-check";
import { expect, test } from "vitest";
import { cyclingGaps } from "../../src/emulator/gaps.js";
import { inHindsight } from "../../src/emulator/hindsight.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { statelessPolicy } from "../../src/engine/policy.js";

const TICKS = 50;
const timings = fc.record({
  gaps: fc
    .array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 9 })
    .map((gaps) => cyclingGaps([gaps])),
  lag: fc.nat(3),
  inflight: fc.integer({ min: 1, max: 3 }),
  observationDelay: fc.nat(3),
});

/** The state is the tick, and so is each answer: the actions say what was seen. */
async function actionsOf(policy, schedule) {
  const actions = [];
  const episode = {
    get done() {
      return actions.length === TICKS;
    },
    observe: () => actions.length,
    step: (action) => actions.push(action),
    counts: () => ({}),
  };
  await playEpisode({ idle: -1, start: () => episode }, policy, schedule, 0);
  return actions;
}

function numbering() {
  let calls = 0;
  return statelessPolicy(() => calls++);
}

test("hindsight leaves the episode as it is, and labels each decision in the state that it first drives a step from", async () => {
  await fc.assert(
    fc.asyncProperty(timings, async (timing) => {
      const [asked, labels] = [[], new Map()];
      const teacher = statelessPolicy((tick) => asked.push(tick) && tick);
      const players = { teacher, learner: numbering(), idle: -1 };
      const { policy, schedule } = inHindsight(
        createSchedule(timing),
        players,
        ({ observation, decision, taught, landsAt }) => {
          expect(taught).toBe(observation);
          return (atLanding) => labels.set(decision, [atLanding, landsAt]);
        },
      );
      const actions = await actionsOf(policy, schedule);
      expect(actions).toEqual(await actionsOf(numbering(), createSchedule(timing)));
      const played = [...new Set(actions)].filter((action) => action >= 0);
      // Of answers that land together, all are labelled and only the last is played.
      expect([...labels].filter(([action]) => played.includes(action))).toEqual(
        played.map((action) => [action, [actions.indexOf(action), actions.indexOf(action)]]),
      );
      expect(asked).toEqual([...new Set(asked)].sort((one, other) => one - other));
    }),
  );
});

test("with prediction, answers land when they did, and each is as fresh as with no waiting", async () => {
  await fc.assert(
    fc.asyncProperty(timings, async (timing) => {
      const predicting = createSchedule(timing, { predict: true });
      const numbers = await actionsOf(numbering(), createSchedule(timing));
      expect(await actionsOf(numbering(), predicting)).toEqual(numbers);
      const seenFor = (number) => Math.max(0, numbers.indexOf(number) - timing.lag - timing.observationDelay);
      expect(
        await actionsOf(
          statelessPolicy((tick) => tick),
          predicting,
        ),
      ).toEqual(numbers.map((number) => (number < 0 ? -1 : seenFor(number))));
    }),
  );
});
