import fc from "fast-check";
import { expect, test } from "vitest";
import { TURN_LEFT } from "../../../src/doom/core/buttons.js";
import { defendTheCenter as scene } from "../../../src/doom/defend-the-center/scene.js";
import { Cone, sideOf, View } from "../../../src/doom/defend-the-center/view.js";
import { among, teacherObservations } from "../play.js";

const { plain, ranked } = scene.sentences;
const degrees = (radians) => (radians * 180) / Math.PI;

function naiveSentence({ tic, x, y, angleDegrees, ammo, ready, monsters }) {
  const enemies = monsters
    .map((enemy) => ({
      distance: Math.hypot(enemy.x - x, enemy.y - y),
      offset: ((degrees(Math.atan2(enemy.y - y, enemy.x - x)) - angleDegrees + 540) % 360) - 180,
    }))
    .filter(({ offset }) => Math.abs(offset) <= 45)
    .sort((one, other) => one.distance - other.distance);
  const clauses = enemies.slice(0, 3).map(({ distance, offset }) => {
    const cone = Math.min(6, Math.max(1, degrees(Math.atan(16 / distance))));
    const side = Math.abs(offset) <= cone ? "ahead" : offset > 0 ? "left" : "right";
    return `enemy ${side} a${3 * Math.floor(Math.abs(offset) / 3)} d${Math.floor(distance / 100)}`;
  });
  const phase = Math.floor(tic / 10) % 2 === 0 ? "left" : "right";
  const rest = [
    `enemies ${enemies.length}`,
    `phase ${phase}`,
    `gun ${ready ? "ready" : "busy"}`,
    `ammo ${ammo - (ammo % 5)}`,
  ];
  return [...clauses, ...rest].join(" | ");
}

test("a sentence lists the enemies in view, nearest first", () => {
  const observation = among([
    [700, -280],
    [-50, 0],
    [350, 45],
  ]);
  expect(plain(observation)).toBe(
    "enemy left a6 d3 | enemy right a21 d7 | enemies 2 | phase left | gun ready | ammo 15",
  );
  expect(ranked(observation)).toBe(
    "e1 left a6 d3 | e2 right a21 d7 | enemies 2 | phase left | gun ready | ammo 15",
  );
  expect(plain(among([], { tic: 30, ready: false, ammo: 4 }))).toBe(
    "enemies 0 | phase right | gun busy | ammo 0",
  );
});

test("the sentence equals one written naively, throughout the teacher's games", () => {
  const observations = teacherObservations(scene, 15);
  expect(observations.map(plain)).toEqual(observations.map(naiveSentence));
});

test("of two enemies equally near, the northern one comes first in either order", () => {
  for (const y of [100, -100]) {
    const observation = among([
      [300, y],
      [300, -y],
    ]);
    expect(plain(observation)).toMatch(/^enemy left/);
    expect(scene.teacher.start(0).decide(observation)).toBe(TURN_LEFT);
  }
});

test("the quick test of the side agrees with the arctangent around the cone's edges", () => {
  const view = new View();
  const cones = fc.constantFrom(new Cone(1, 6), new Cone(6, 6));
  const distances = fc.integer({ min: 20, max: 1500 });
  const hair = fc.integer({ min: -400, max: 400 });
  fc.assert(
    fc.property(
      fc.nat(359_999),
      fc.constantFrom(-1, 1),
      cones,
      distances,
      hair,
      (millidegrees, side, cone, distance, step) => {
        const edge = Math.max(
          cone.leastDegrees,
          Math.min(cone.mostDegrees, degrees(Math.atan(16 / distance))),
        );
        const radians = ((millidegrees / 1000 + side * (edge + step / 1000)) * Math.PI) / 180;
        const point = { x: distance * Math.cos(radians), y: distance * Math.sin(radians) };
        view.moveTo({ x: 0, y: 0 }, millidegrees / 1000);
        expect(view.side(point, cone)).toBe(sideOf(view.offsetDegrees(point), distance, cone));
      },
    ),
    { numRuns: 5000 },
  );
});

test("the quick test of the view agrees with the arctangent at its edges", () => {
  const view = new View();
  const hair = fc.integer({ min: -1000, max: 1000 }).filter((step) => step !== 0);
  fc.assert(
    fc.property(fc.nat(359_999), fc.constantFrom(-1, 1), hair, (millidegrees, side, step) => {
      const radians = ((millidegrees / 1000 + side * (45 + step / 1000)) * Math.PI) / 180;
      view.moveTo({ x: 0, y: 0 }, millidegrees / 1000);
      expect(view.contains({ x: 400 * Math.cos(radians), y: 400 * Math.sin(radians) })).toBe(step < 0);
    }),
    { numRuns: 5000 },
  );
});
