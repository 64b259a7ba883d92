import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { describeSchedule } from "../../src/schedules/description.js";
import { requestGaps, requestsOf, retriedLatencies } from "../../src/schedules/requests.js";
import { conversionOf, parseSchedule, scheduleFile, scheduleNotes } from "../../src/schedules/schedules.js";
import { scratchFile } from "../support/cli.js";

const resolveLatency = (text) => retriedLatencies(requestsOf(parseSchedule(text)));
const latencyNotes = (text) => scheduleNotes(parseSchedule(text));
const described = (text, clock) => describeSchedule(parseSchedule(text), clock);

const CLOCK = { tickMs: 10, lag: 1 };
const logOf = (lines) => `latency:${scratchFile("log.csv", ["ms,status", ...lines].join("\n"))}`;
const successes = (latencies) => latencies.map((latency) => `${latency},200`);

function waitsOf(spec, count, seed = 1) {
  const next = resolveLatency(spec)(seed);
  return Array.from({ length: count }, () => next());
}

it("replays a log in order, from an offset that the seed draws", () => {
  const spec = logOf(successes([30, 10, 20]));
  const starts = new Set(Array.from({ length: 30 }, (_, seed) => waitsOf(spec, 4, seed).join()));
  expect([...starts].sort()).toEqual(["10,20,30,10", "20,30,10,20", "30,10,20,30"]);
});

it.each([
  ["", [11, 50]],
  [",scale=0.5", [5.5, 25]],
  [",cap=30ms", [11, 30]],
  [",timeout=30ms", [41]],
  [",timeout=50ms", [11, 50]],
  [",scale=0.5,timeout=30ms", [5.5, 25]],
])("adds a failure's time to the next request's for the conveyor, under %j", (settings, waits) => {
  const spec = logOf(["1,500", "10,200", "50,200"]) + settings;
  expect(new Set(waitsOf(spec, 7).slice(1))).toEqual(new Set(waits));
});

it.each([
  ["", [-1, 1, 5]],
  [",timeout=30ms", [-1, 1, -3]],
  [",pad=25ms", [-1, 3, 5]],
  [",pad=40ms,timeout=30ms", [-1, 4, -3]],
  [",pad=25ms,scale=2,cap=40ms", [-1, 3, 4]],
])("gives a failure a gap of its own, and pads only answers, under %j", (settings, gaps) => {
  const spec = parseSchedule(logOf(["1,500", "10,200", "50,200"]) + settings);
  const drawn = Array.from({ length: 6 }, requestGaps(requestsOf(spec), 10)(1));
  expect(drawn.join()).toContain(gaps.join());
});

it("resamples a sorted log unless told to replay it, and says so", () => {
  const spec = logOf(successes([1, 2, 3, 4, 5, 6, 7, 8]));
  const rises = (waits) => waits.filter((wait, index) => wait === waits[index - 1] + 1).length / waits.length;
  expect(rises(waitsOf(spec, 4000))).toBeCloseTo(7 / 64, 1);
  expect(rises(waitsOf(`${spec},order=replay`, 4000))).toBeCloseTo(7 / 8, 2);
  expect(latencyNotes(spec).join()).toMatch(/assume these latencies.*resampled and not replayed/);
});

it("warns when few samples carry the tail, and only then", () => {
  const notesWith = (every) =>
    latencyNotes(
      logOf(successes(Array.from({ length: 1000 }, (_, index) => (index % every === 7 ? 900 : 5)))),
    );
  expect(notesWith(250).join()).toMatch(/tail rests on few samples.* 2 of 1000/);
  expect(notesWith(10)).toEqual([expect.stringMatching(/assume these latencies/)]);
  expect(latencyNotes("iid:8%")).toEqual([]);
});

it("reads a log once for all its what-ifs, and again when it changes", () => {
  const spec = logOf(["5,200"]);
  const logBehind = (text) => requestsOf(parseSchedule(text)).log;
  expect(logBehind(`${spec},scale=2`)).toBe(logBehind(spec));
  writeFileSync(scheduleFile(parseSchedule(spec)), "ms\n77");
  expect(waitsOf(spec, 1)).toEqual([77]);
});

it("refuses a schedule on which no decision would arrive", () => {
  expect(() => resolveLatency(logOf(["5,500"]))).toThrow(/every request fails.*status=/);
  expect(() => resolveLatency(`${logOf(["5,200"])},timeout=1ms`)).toThrow(
    /every request fails.*Raise timeout=/,
  );
  expect(() => resolveLatency("fixed:60ms,timeout=30ms")).toThrow(/every request fails/);
});

it("describes a log's skipped share as a sum over its requests does", () => {
  const requests = fc.array(fc.tuple(fc.nat(80), fc.boolean()), { maxLength: 20 });
  fc.assert(
    fc.property(requests, (others) => {
      const all = [...others, [25, true]];
      const ticks = all.reduce((total, [ms]) => total + Math.max(1, Math.ceil(ms / 10)), 0);
      const decisions = all.filter(([, succeeded]) => succeeded).length;
      const spec = `${logOf(all.map(([ms, succeeded]) => `${ms},${succeeded ? 200 : 500}`))},order=replay,lost=0`;
      expect(described(spec, CLOCK).skippedShare).toBeCloseTo(1 - decisions / ticks, 12);
    }),
    { numRuns: 15 },
  );
});

it("describes gaps, skipped runs and the first ticks", () => {
  const spec = logOf(successes([5, 35, 5, 5]));
  expect(described(spec, CLOCK)).toMatchObject({
    gaps: [
      { ticks: 1, share: 0.75 },
      { ticks: 4, share: 0.25 },
    ],
    skippedRuns: [{ ticks: 3, share: 1 }],
  });
  expect(described(`${spec},inflight=4`, CLOCK).skippedShare).toBeCloseTo(0.75, 4);
  expect(described(`${spec},inflight=4,overtake=1`, CLOCK).skippedShare).toBeCloseTo(0.25, 4);
  expect(described("fixed:55ms", { ...CLOCK, periodMs: 40 }).skippedShare).toBe(0.5);
  const first = (text) => described(text, CLOCK).timeline.decisions[0].inForceAt;
  expect(first(conversionOf(parseSchedule(spec)).text)).toBe(first(spec) - 1);
  const { skippedRuns } = described("bursty:20%,run=4", CLOCK);
  expect(skippedRuns.reduce((mean, { ticks, share }) => mean + ticks * share, 0)).toBeCloseTo(4, 0);
});
