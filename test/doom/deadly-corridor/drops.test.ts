import { expect, test } from "vitest";
import { PISTOL } from "../../../src/doom/core/arsenal.js";
import { Corridor } from "../../../src/doom/deadly-corridor/corridor.js";
import { CHAINGUN_LOOT, CLIP_LOOT, SHOTGUN_LOOT, tryTake } from "../../../src/doom/deadly-corridor/drops.js";

// No recording depends on these rules, so they are checked here alone.

function advance(arsenal, tics, isAttacking = false) {
  for (let tic = 0; tic < tics; tic++) arsenal.advance(isAttacking);
  return arsenal;
}

const readyArsenal = () => advance(new Corridor(1).arsenal, 16);

test("a full store leaves a drop where it is, unless it brings a new weapon", () => {
  const arsenal = readyArsenal();
  arsenal.rounds.bullets = 195;
  const taken = [CLIP_LOOT, CLIP_LOOT, CHAINGUN_LOOT, CHAINGUN_LOOT].map((loot) => tryTake(arsenal, loot));
  expect(taken).toEqual([true, false, true, false]);
  expect(arsenal.rounds.bullets).toBe(200);
});

test("an empty shotgun gives way to the chaingun, not the pistol", () => {
  const arsenal = readyArsenal();
  tryTake(arsenal, CHAINGUN_LOOT);
  tryTake(arsenal, SHOTGUN_LOOT);
  expect(advance(arsenal, 31)).toMatchObject({ inHand: SHOTGUN_LOOT.weapon, isReady: true });
  arsenal.rounds.shells = 0;
  expect(advance(arsenal, 1, true).wanted).toBe(CHAINGUN_LOOT.weapon);
});

test("a rising weapon goes back down from where it is when another is wanted", () => {
  const arsenal = readyArsenal();
  tryTake(arsenal, SHOTGUN_LOOT);
  expect(advance(arsenal, 15).inHand).toBe(PISTOL);
  advance(arsenal, 1 + 3);
  tryTake(arsenal, CHAINGUN_LOOT);
  expect(advance(arsenal, 3).inHand).toBe(SHOTGUN_LOOT.weapon);
  expect(advance(arsenal, 1).inHand).toBe(CHAINGUN_LOOT.weapon);
});
