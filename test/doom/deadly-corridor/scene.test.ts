import { expect, test } from "vitest";
import { MOVE_FORWARD } from "../../../src/doom/core/buttons.js";
import { deadlyCorridor as scene } from "../../../src/doom/deadly-corridor/scene.js";
import { among, hold, totals } from "../play.js";

test("a player who does nothing is first hit in tic 17 and dies in tic 51", () => {
  const episode = hold(scene.start(1), 0, 17);
  expect(episode.player).toMatchObject({ health: 94, vx: -45638, vy: 18215 });
  expect(hold(episode, 0, 9999)).toMatchObject({
    tick: 51,
    hitsTaken: 6,
    player: { x: -1044166, y: -585686, health: -2 },
  });
});

test("a monster that another shoots dead is a kill but no hit", () => {
  const episode = hold(scene.start(1), MOVE_FORWARD, 9999);
  expect(episode.counts()).toMatchObject({ kills: 1, hits: 0, reward: 12029303 / 65536 - 100 });
});

test.each([
  ["paused", 1, 0, "71.706", 5883, 10944],
  ["none", 1, 1, "85.129", 5934, 10986],
  ["fixed:30ms", 2, 1, "91.840", 5920, 11034],
  ["fixed:60ms", 3, 1, "97.265", 5827, 10974],
])("the teacher's totals on %s are the reference's", async (_, gap, lag, meanReward, ticks, damageTaken) => {
  const sums = await totals(scene, scene.teacher, gap, lag);
  expect({ ...sums, meanReward: (sums.reward / 100).toFixed(3) }).toMatchObject({
    meanReward,
    ticks,
    damageTaken,
  });
});

test("the sentence describes the nearest enemy, behind the player too", () => {
  const { plain } = scene.sentences;
  expect(
    plain(
      among(
        [
          [600, -64],
          [160, 64],
        ],
        { x: 190, health: 94 },
      ),
    ),
  ).toBe("enemy near north d7 | enemies 2 | progress 1 | health 80");
  expect(plain(among([[0, -80]]))).toBe("enemy far south d8 | enemies 1 | progress 0 | health 100");
  expect(plain(among([]))).toBe("enemies 0 | progress 0 | health 100");
});
