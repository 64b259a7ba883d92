import fc from "fast-check";
import { expect, test } from "vitest";
import { bounds, checkWorld } from "../../dist/index.js";
import { anyHost, anyWorld } from "../../dist/testing.js";
import { readWorld } from "../../dist/theory/world-file.js";

test("its defaults are those of the command, in the emulator's timing", async () => {
  const [{ emulator }] = (await bounds({ policy: "student" })).cases;
  const { mismatches: _, ...solved } = checkWorld(readWorld("examples/tracking.json"));
  expect(emulator).toMatchObject(solved);
});

test("a user's true property passes on the exported generators, and a false one is refuted", () => {
  const holds = (law) =>
    !fc.check(fc.property(anyWorld(), anyHost, (world, host) => law(checkWorld(world, { host })))).failed;
  expect(holds(({ claims }) => claims.bound.holds)).toBe(true);
  expect(holds(({ time }) => time >= -1e-9)).toBe(false);
});
