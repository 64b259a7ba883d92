import { expect, test } from "vitest";
import { ATTACK, TURN_LEFT } from "../../../src/doom/core/buttons.js";
import { defendTheCenter as scene } from "../../../src/doom/defend-the-center/scene.js";
import { createTeacher } from "../../../src/doom/defend-the-center/teacher.js";
import { hold, totals } from "../play.js";

test("a player who does nothing is first hit in tic 176 and dies in tic 306", () => {
  const episode = hold(scene.start(1), 0, 176);
  expect(episode.player).toMatchObject({ health: 92, vx: 65532, vy: 603 });
  expect(hold(episode, 0, 9999)).toMatchObject({ tick: 306, dead: true, hitsTaken: 7, totalReward: -1 });
});

test("a monster that is killed in tic 21 is replaced in tic 111", () => {
  const episode = scene.start(1);
  expect([20, 21, 110, 111].map((tic) => hold(episode, ATTACK, tic).observe().monsters.length)).toEqual([
    5, 4, 4, 5,
  ]);
  expect(episode.observe().monsters[4]).toEqual({
    name: "MarineChainsawVzd",
    x: 30586290 / 65536,
    y: 37188060 / 65536,
  });
});

test.each([
  ["paused", 1, 0, undefined, 2550, 2560, 129251],
  ["none", 1, 1, undefined, 2433, 2567, 129317],
  ["converted:50ms", 2, 0, undefined, 2064, 2195, 120049],
  ["converted:100ms", 4, 0, undefined, 257, 1070, 42895],
  ["fixed:50ms", 2, 1, undefined, 1719, 2299, 110908],
  ["paused with a cone of 15°", 1, 0, 15, 728, 2534, 74831],
])("the teacher's totals on %s are the reference's", async (_, gap, lag, cone, hits, shots, ticks) => {
  expect(await totals(scene, createTeacher(cone), gap, lag)).toMatchObject({ hits, shots, ticks });
});

test("the reaction runs from the first state to the first bullet, when the lone enemy is ahead", () => {
  // The cycle starts in tic 21, and its bullet leaves 4 tics later.
  const episode = hold(hold(scene.start(1), 0, 20), ATTACK, 60);
  expect(episode.counts()).toMatchObject({ shots: 3, reactions: 1, reactionTicks: 25 - 10 });
});

test("a shot more than 6° from the lone enemy is no reaction", () => {
  const episode = hold(hold(scene.start(1), TURN_LEFT, 15), ATTACK, 25);
  expect(episode.counts()).toMatchObject({ shots: 1, reactions: 0, reactionTicks: 0 });
});
