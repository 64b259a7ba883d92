import fc from "fast-check";
import { expect, test } from "vitest";
import { UNIT } from "../../../src/doom/core/fixed.js";
import { Ray } from "../../../src/doom/core/ray.js";
import { CORRIDOR } from "../../../src/doom/deadly-corridor/level.js";
import { ARENA } from "../../../src/doom/defend-the-center/level.js";

const body = (x, y, moveNumber = 0) => ({
  x: x * UNIT,
  y: y * UNIT,
  radius: 16 * UNIT,
  isAlive: true,
  moveNumber,
});

function victim(level, [x, y], [dx, dy], actors) {
  return new Ray(level).castAlong(x * UNIT, y * UNIT, dx * UNIT, dy * UNIT).firstVictim(actors, undefined);
}

test.each([
  ["arena", ARENA],
  ["corridor", CORRIDOR],
])("in the %s, the grid finds every wall that blocks a square", (_, level) => {
  const offset = fc.integer({ min: -40 * UNIT, max: 40 * UNIT });
  const radius = fc.constantFrom(16 * UNIT, 20 * UNIT, 30 * UNIT);
  fc.assert(
    fc.property(
      fc.constantFrom(...level.walls),
      fc.nat(64),
      offset,
      offset,
      radius,
      ({ line }, part, dx, dy, radius) => {
        const x = (line.x + (line.dx * part) / 64 + dx) | 0;
        const y = (line.y + (line.dy * part) / 64 + dy) | 0;
        expect(level.blocks(x, y, radius)).toBe(level.walls.some((wall) => wall.blocks(x, y, radius)));
      },
    ),
    { numRuns: 3000 },
  );
});

test("a shot meets any body that it is aimed at", () => {
  const point = fc.tuple(fc.integer({ min: -500, max: 500 }), fc.integer({ min: -500, max: 500 }));
  fc.assert(
    fc.property(point, point, ([x, y], [toX, toY]) => {
      const target = body(toX, toY);
      expect(victim(ARENA, [x, y], [toX - x, toY - y], [target])).toBe(target);
    }),
    { numRuns: 2000 },
  );
});

test("a shot along an exact diagonal passes through the cells' corners", () => {
  const target = body(400, 400);
  expect(victim(ARENA, [0, 0], [1024, 1024], [target])).toBe(target);
});

test("of two bodies met at once, a shot takes the one that moved last", () => {
  const [early, late] = [body(150, 16, 1), body(150, 24, 2)];
  expect(victim(ARENA, [0, 20], [1024, 0], [early, late])).toBe(late);
  expect(victim(ARENA, [0, 20], [1024, 0], [late, early])).toBe(late);
});

test("a shot passes a rail but not a wall", () => {
  expect(victim(CORRIDOR, [150, 0], [0, 512], [body(150, 64)])).toBeDefined();
  expect(victim(CORRIDOR, [400, 0], [0, 512], [body(400, 64)])).toBeUndefined();
});
