import fc from "fast-check";
import { expect, test } from "vitest";
import { Decider } from "../../src/decider/decider.js";
import { deciderPolicy } from "../../src/decider/policy.js";
import { COLOURS, DOORS, described, livelyModel, referenceScores } from "./support.js";

const model = { ...livelyModel(), temperature: 0.3 };

test("the probabilities are the softmax of the scores at the model's temperature", () => {
  const odds = referenceScores(model.weights, "key red", DOORS).map((score) => Math.exp(score / 0.3));
  const total = odds.reduce((sum, odd) => sum + odd);
  const { choice, probabilities } = new Decider(model).decide("key red", DOORS);
  expect(choice).toBe(odds.indexOf(Math.max(...odds)));
  for (const [index, odd] of odds.entries()) expect(probabilities[index]).toBeCloseTo(odd / total, 5);
});

test("remembered answers are the same bits as fresh ones, also when one list is refilled", () => {
  const fresh = new Decider(model, { cacheBytes: 0 });
  const cached = [new Decider(model), new Decider(model, { cacheBytes: 2000 })];
  const list = [];
  fc.assert(
    fc.property(
      fc.constantFrom(...COLOURS),
      fc.shuffledSubarray(DOORS, { minLength: 1, maxLength: 3 }),
      (sentence, doors) => {
        list.splice(0, list.length, ...doors);
        for (const decider of cached)
          expect(decider.decide(sentence, list)).toEqual(fresh.decide(sentence, doors));
      },
    ),
    { numRuns: 1000 },
  );
});

test("an answer is remembered until the cache is full", () => {
  const decider = new Decider(model, { cacheBytes: 10_000 });
  const first = decider.decide("key red", DOORS);
  decider.decide("key red", DOORS.slice(1));
  expect(decider.decide("key red", DOORS)).toBe(first);
  for (let room = 0; room < 100; room++) decider.decide(`room ${room}`, DOORS);
  expect(decider.decide("key red", DOORS)).not.toBe(first);
});

test("a candidate without a description is read by its name", () => {
  const decider = new Decider(model, { cacheBytes: 0 });
  const named = COLOURS.map((name) => ({ name, description: "" }));
  expect(decider.decide("key red", named)).toEqual(decider.decide("key red", described(COLOURS)));
});

const actions = DOORS.map((door, index) => ({ ...door, action: COLOURS[index] }));
const scene = { actions, sentences: { plain: (room) => `room ${room}` } };

test("each player of a policy keeps the probabilities of its own latest decision", () => {
  const policy = deciderPolicy(model, { ...scene, candidates: (room) => actions.slice(room) });
  const players = [policy.start(1), policy.start(2)];
  const chosen = players.map((player, room) => player.decide(room, 0));
  for (const [room, player] of players.entries()) {
    const { choice, probabilities } = new Decider(model).decide(`room ${room}`, actions.slice(room));
    expect([chosen[room], player.probabilities()]).toEqual([COLOURS[room + choice], probabilities]);
  }
});

test("a scene without the model's sentence or without named actions is refused", () => {
  expect(() => deciderPolicy(model, { actions })).toThrow(/style "plain", but the scene has: no sentences/);
  expect(() => deciderPolicy(model, { sentences: scene.sentences })).toThrow(/no actions/);
});
