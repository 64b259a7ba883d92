import { describe, expect, test } from "vitest";
import { DOOM_COUNTS, DOOM_SCENES } from "../../src/doom/scenes.js";
import { InputError } from "../../src/io/input-error.js";
import { hold, teacherObservations } from "./play.js";

describe.each(Object.entries(DOOM_SCENES))("%s", (_, scene) => {
  const observations = teacherObservations(scene, 6);
  const teacher = scene.teacher.start(0);

  test("the sentence holds all that the teacher needs", () => {
    const reader = scene.sentenceTeacher.start(0);
    expect(observations.map((seen) => reader.decide(seen))).toEqual(
      observations.map((seen) => teacher.decide(seen)),
    );
  });

  test("the order of the monsters changes neither the teacher nor a sentence", () => {
    const reversed = observations.map((seen) => ({ ...seen, monsters: seen.monsters.toReversed() }));
    for (const read of [teacher.decide, ...Object.values(scene.sentences)]) {
      expect(reversed.map(read)).toEqual(observations.map(read));
    }
  });

  test("the teacher chooses among the named actions", () => {
    const named = scene.actions.map(({ action }) => action);
    expect(named).toEqual(expect.arrayContaining([...new Set(observations.map(teacher.decide))]));
  });

  test("the observation is one object of plain data, refilled", () => {
    const episode = scene.start(1);
    const observation = episode.observe();
    expect(hold(episode, 4, 40).observe()).toBe(observation);
    expect(JSON.parse(JSON.stringify(observation))).toStrictEqual(observation);
  });

  test("the counts feed every metric and the fidelity gate", () => {
    const needed = Object.values(scene.metrics).flatMap(({ count, per }) => [count, per ?? count]);
    expect(["ticks", ...Object.keys(scene.start(1).counts())]).toEqual(
      expect.arrayContaining([...needed, ...DOOM_COUNTS]),
    );
  });

  test("the view from above has the player first, and then the living", () => {
    const observation = scene.start(1).observe();
    const [player, ...others] = scene.topView.figures(observation);
    expect(player).toEqual({ kind: "player", x: 0, y: 0, radius: 16, angleDegrees: 0 });
    expect(others).toMatchObject(
      observation.monsters.map(({ x, y }) => ({ kind: expect.stringMatching(/^[a-z ]+$/), x, y })),
    );
  });

  test.each(["fire", "4", 128, -1, 0.5, undefined, [4]])(
    "the action %j is refused, not read as idling",
    (action) => {
      expect(() => scene.start(1).step(action)).toThrow(InputError);
    },
  );
});
