import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { worldScene } from "../../src/theory/scene.js";
import { parseWorld, readWorld } from "../../src/theory/world-file.js";
import { scratchFile } from "../support/cli.js";

const TEXT = readFileSync("examples/tracking.json", "utf8");

function edited(path: string, value) {
  const json = JSON.parse(TEXT);
  const keys = path.split(".");
  const last = keys.pop();
  keys.reduce((object, key) => object[key], json)[last] = value;
  return parseWorld(JSON.parse(JSON.stringify(json)), "w.json");
}

describe("a world's file", () => {
  it.each([
    ["version", undefined, /^w.json: version: expected "version": 1/],
    ["horizon", 1e9, /^w.json: horizon: .*100000/],
    ["horizont", 5, /^w.json: .*"horizont"/],
    ["actions", ["fire", "fire"], /actions: "fire" is listed twice/],
    ["idle", "rest", /idle: there is no action "rest". There are turn-left, turn-right, fire\./],
    ["start", { left: 0.5, right: 0.4 }, /start: the probabilities add up to 0.9, and not to 1/],
    ["start", { left: 1.5, right: -0.5 }, /^w.json: start/],
    ["states.left", {}, /start: "left" has no actions/],
    ["states.left.fire", undefined, /states.left: "fire" is missing/],
    ["states.left.Fire", { next: "left" }, /states.left: there is no action "Fire"/],
    ["states.left.fire.next", "constructor", /states.left.fire.next: there is no state "constructor"/],
    ["states.left.fire.reward", "1", /states.left.fire.reward: .*expected number/],
    ["policies.student.left", undefined, /policies.student: it has no action for the state "left"/],
    ["policies.student.behind", "fire", /policies.student: there is no state "behind"/],
    ["policies.my policy", {}, /a policy's name holds only/],
  ])("is refused with the place and cause when %s is %j", (path, value, message) =>
    expect(() => edited(path, value)).toThrow(message),
  );

  it("reads the same with a byte order mark and Windows line ends", () =>
    expect(readWorld(scratchFile("w.json", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`))).toEqual(
      readWorld("examples/tracking.json"),
    ));

  it("takes rounded thirds as thirds", () => {
    const { start } = edited("start", { left: 0.333333, ahead: 0.333333, right: 0.333333 });
    for (const { probability } of start) expect(probability).toBeCloseTo(1 / 3, 14);
  });

  it("makes a scene that refuses an action which the world lacks", () => {
    const episode = worldScene(readWorld("examples/tracking.json")).start(1);
    expect(() => episode.step("jump")).toThrow(/no action "jump"/);
  });
});
