import { expect, it } from "vitest";
import { conversionOf, parseSchedule, resolveSchedule } from "../../src/schedules/schedules.js";

const CLOCK = { tickMs: 1000 / 35, lag: 1 };

function decisionsOf(spec, count = 3) {
  const timeline = resolveSchedule(spec, CLOCK)(7);
  return Array.from({ length: count }, () => {
    timeline.next();
    return `${timeline.observedAt}>${timeline.inForceAt}`;
  }).join(" ");
}

it.each([
  ["paused", "0>1 1>2 2>3"],
  ["none", "0>2 1>3 2>4"],
  ["iid:0%", "0>2 1>3 2>4"],
  ["converted:60ms", "0>3 3>6 6>9"],
  ["fixed:60ms", "0>4 3>7 6>10"],
  ["Fixed: 0.06 s", "0>4 3>7 6>10"],
  ["fixed:60ms,inflight=2", "0>4 1>5 3>7"],
  ["bursty:50%,run=1", "0>3 2>5 4>7"],
])("gives %s the timeline %s", (spec, timeline) => expect(decisionsOf(spec)).toBe(timeline));

it("reads a share in percent or as a fraction", () => {
  expect(decisionsOf("iid:8%", 200)).toBe(decisionsOf("iid:0.08", 200));
  expect(decisionsOf("iid:8%", 200)).not.toBe(decisionsOf("none", 200));
});

it("converts a latency to whole ticks, and a host's skips to none", () => {
  expect(["fixed:60ms", "iid:8%"].map((text) => conversionOf(parseSchedule(text)).text)).toEqual([
    "converted:60ms",
    "paused",
  ]);
});

it.each([
  ["iid:100%", /under 100%/],
  ["iid:8", /share from 0 to 1/],
  ["iid:-1%", /share from 0 to 1/],
  ["bursty:80%", /at most 75.0%/],
  ["fixed:60", /time with its unit/],
  ["fixed:60ms,inflight=0", /whole number/],
  ["iid:8%,inflight=2", /no setting inflight=/],
  ["fixed:60ms,inflight=2,inflight=3", /given twice/],
  ["none:3", /takes no value/],
  ["sometimes", /is unknown/],
])("refuses %s", (spec, message) => expect(() => resolveSchedule(spec, CLOCK)).toThrow(message));
