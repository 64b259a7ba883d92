import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Client } from "../../src/emulator/client.js";
import { cyclingGaps } from "../../src/emulator/gaps.js";
import { playEpisode } from "../../src/emulator/play-episode.js";
import { retrace } from "../../src/emulator/retrace.js";
import { createSchedule } from "../../src/emulator/timeline.js";
import { drainingQueue } from "../../src/emulator/wrappers.js";
import { chunk, statelessPolicy } from "../../src/engine/policy.js";

const TICKS = 60;
const IDLE = -1;
const planAt = (tick, length) => Array.from({ length }, (_, ahead) => 100 * tick + ahead * ahead);

/** A robot's own loop, written from the definitions: on each tick it may send, and then it takes one step. */
function naive({ gaps, lag, length, client, onSkip }) {
  const { every = 0, execute, blend, ensemble } = client;
  const [played, timings, ages] = [[], [], []];
  const underWay = [];
  let [dueAt, sent] = [0, 0];
  let state = { plan: new Map(), landed: [], last: IDLE };

  const land = ({ plan: old, landed }, answer) => {
    const first = execute ? answer.landsAt : answer.observedAt + 1;
    const fresh = new Map(answer.actions.slice(0, execute).map((action, at) => [first + at, action]));
    const plan = new Map(fresh);
    if (blend !== undefined)
      for (const [tick, action] of fresh)
        if (tick >= answer.landsAt && old.has(tick))
          plan.set(tick, blend * action + (1 - blend) * old.get(tick));
    if (ensemble !== undefined)
      for (const tick of fresh.keys()) {
        if (tick < answer.landsAt) continue;
        const votes = [...landed, fresh].filter((each) => each.has(tick)).map((each) => each.get(tick));
        const weights = votes.map((_, age) => Math.exp(-ensemble * age));
        const total = weights.reduce((sum, weight) => sum + weight);
        plan.set(
          tick,
          votes.reduce((sum, vote, at) => sum + (vote * weights[at]) / total, 0),
        );
      }
    return { plan, landed: [...landed, fresh], last: [...plan.values()].at(-1), answer };
  };
  const stepTo = (from, tick, answers) => {
    const answer = answers.find(({ landsAt }) => landsAt === tick);
    const next = answer ? land(from, answer) : from;
    return [next, next.plan.get(tick) ?? (onSkip === "repeat" ? next.last : IDLE)];
  };

  for (let tick = 0; tick < TICKS; tick++) {
    if (tick === dueAt) {
      const pending = [];
      for (let [ahead, to] = [state, tick + 1]; ; to++) {
        const [next, action] = stepTo(ahead, to, underWay);
        if (!next.plan.has(to) && !underWay.some(({ landsAt }) => landsAt > to)) break;
        pending.push(action);
        ahead = next;
      }
      const delay = state.answer && state.answer.landsAt - state.answer.observedAt;
      timings.push({ tick, delay, action: played.at(-1) ?? IDLE, pending });
      const gap = gaps[sent++ % gaps.length];
      underWay.push({ observedAt: tick, landsAt: tick + gap + lag, actions: planAt(tick, length) });
      dueAt = execute ? tick + gap + lag + execute - 1 : tick + Math.max(every, gap);
    }
    const [next, action] = stepTo(state, tick + 1, underWay);
    state = next;
    played.push(action);
    ages.push(state.plan.has(tick + 1) ? tick - state.answer.observedAt : null);
  }
  return { played, timings, ages };
}

async function real({ gaps, lag, client, onSkip }, policy) {
  const played = [];
  const episode = {
    get done() {
      return played.length === TICKS;
    },
    observe: () => played.length,
    step: (action) => played.push(action),
    counts: () => ({}),
  };
  const schedule = createSchedule({ gaps: cyclingGaps([gaps]), lag }, client);
  const outcome = await playEpisode({ idle: IDLE, start: () => episode }, policy, schedule, 0, {
    ...client,
    onSkip,
  });
  return { played, outcome, schedule };
}

const horizon = fc.integer({ min: 1, max: 9 });
const pacing = fc.record({ every: horizon }, { requiredKeys: [] });
const share = fc.integer({ min: 0, max: 10 }).map((tenths) => tenths / 10);
const CLIENTS = {
  none: fc.constant({}),
  every: fc.record({ every: horizon }),
  execute: fc.record({ execute: horizon }),
  blend: fc.tuple(pacing, share).map(([paced, blend]) => ({ ...paced, blend })),
  ensemble: fc.tuple(pacing, share).map(([paced, ensemble]) => ({ ...paced, ensemble })),
};
const settingsWith = (client) =>
  fc.record({
    gaps: fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 1, maxLength: 12 }),
    lag: fc.nat(4),
    length: fc.integer({ min: 1, max: 14 }),
    onSkip: fc.constantFrom("repeat", "idle"),
    client,
  });
const near = (numbers) => numbers.map((number) => expect.closeTo(number, 4));

describe.each(Object.entries(CLIENTS))("the client %s", (_, client) => {
  test("plays, knows and starves as a naive loop does, for any gaps, lag and chunk length", async () => {
    await fc.assert(
      fc.asyncProperty(settingsWith(client), async (settings) => {
        const timings = [];
        const decisions = [];
        const policy = statelessPolicy((observed, _, { tick, delay, action, pending }) => {
          timings.push({ tick, delay, action, pending });
          decisions.push(chunk(planAt(observed, settings.length)));
          return decisions.at(-1);
        });
        const { played, outcome, schedule } = await real(settings, policy);
        const expected = naive(settings);
        expect(played).toEqual(near(expected.played));
        expect(timings).toEqual(
          expected.timings.map((each) => ({
            ...each,
            action: near([each.action])[0],
            pending: near(each.pending),
          })),
        );
        const ages = expected.ages.filter((age) => age !== null);
        expect(outcome.chunks).toMatchObject({
          playedTicks: ages.length,
          ageTicks: ages.reduce((sum, age) => sum + age, 0),
        });
        const again = new Client(IDLE, { ...settings.client, onSkip: settings.onSkip });
        const steps = retrace(schedule(0), again, (call) => decisions[call], TICKS);
        expect(steps.map(({ action }) => action)).toEqual(played);
        expect(steps.map(({ isStarved, ageTicks }) => (isStarved ? null : ageTicks))).toEqual(expected.ages);
      }),
      { numRuns: 150 },
    );
  });

  test("plays a queue of the policy's own as the chunk that it holds", async () => {
    await fc.assert(
      fc.asyncProperty(settingsWith(client), async (settings) => {
        fc.pre(settings.length > 1);
        const queue = [];
        const handingOut = statelessPolicy((tick) => {
          if (queue.length === 0) queue.push(...planAt(tick, settings.length));
          return queue.shift();
        });
        const { played } = await real(settings, drainingQueue(handingOut, settings.length));
        expect(played).toEqual(near(naive(settings).played));
      }),
      { numRuns: 40 },
    );
  });
});

test("the observe hook sees every tick once, before any decision on it", async () => {
  await fc.assert(
    fc.asyncProperty(settingsWith(CLIENTS.every), async (settings) => {
      const seen = [];
      const player = {
        observe: (observation, tick) => seen.push([observation, tick]),
        decide(observation) {
          expect(seen.at(-1)[0]).toBe(observation);
          return 0;
        },
      };
      await real(settings, { start: () => player });
      expect(seen).toEqual(Array.from({ length: TICKS }, (_, tick) => [tick, tick]));
    }),
  );
});

test("a host's skips stay on their ticks, whenever a client's requests go out", () => {
  const observed = (client) => {
    const timeline = createSchedule(
      { gaps: cyclingGaps([[1, 1, 3, 1, 2]]), lag: 0, skipsTicks: true },
      client,
    )(0);
    return Array.from({ length: 6 }, () => {
      timeline.next();
      return timeline.observedAt;
    });
  };
  expect(observed({})).toEqual([0, 1, 2, 5, 6, 8]);
  expect(observed({ every: 3 })).toEqual([0, 5, 8, 13, 16, 21]);
});
