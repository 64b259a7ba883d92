import { expect, it } from "vitest";
import { readLatencyLog } from "../../../src/schedules/logs/log.js";
import { scratchFile } from "../../support/cli.js";

const read = (header, rowOf, settings = {}) => {
  const rows = Array.from({ length: 120 }, (_, index) => rowOf(index));
  return [...readLatencyLog(scratchFile("log.csv", [header, ...rows].join("\n")), settings).latenciesMs];
};

it.each(["stage", "what"])("asks which rows of a column %s are the requests", (name) => {
  const staged = (settings) =>
    read(`${name},latency_ms`, (index) => ["resize,2", "infer,80", "send,1"][index % 3], settings);
  expect(() => staged()).toThrow(
    /mixes rows of resize \(2 ms\), infer \(80 ms\), send \(1 ms\).*filter=infer/,
  );
  expect(staged({ filter: "infer" })).toEqual(new Array(40).fill(80));
  expect(staged({ filter: "*" })).toHaveLength(120);
});

it("reads a log whose labels make little difference, or are no stages", () => {
  expect(read("type,latency_ms", (index) => ["a,50", "b,60"][index % 2])).toHaveLength(120);
  expect(read("host,latency_ms", (index) => (index < 50 ? "a,20" : "b,90"))).toHaveLength(120);
});

it("asks which rows are the requests where most calls come from a queue, also if episodes cut it short", () => {
  const queued = (settings) => read("latency_ms", (index) => ((index % 50) % 8 === 0 ? 90 : 0.2), settings);
  expect(() => queued()).toThrow(/one row in 8 takes about 90 ms and the others 0.2 ms.*above=3ms/);
  expect(queued({ aboveMs: 3 })).toEqual(new Array(17).fill(90));
  expect(queued({ aboveMs: 0 })).toHaveLength(120);
});

it("reads a fast policy's stalls where they come at no fixed count", () => {
  expect(read("latency_ms", (index) => ([0, 7, 30, 41, 99].includes(index) ? 90 : 0.2))).toHaveLength(120);
});
