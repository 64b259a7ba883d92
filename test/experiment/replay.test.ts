import { describe, expect, it } from "vitest";
import { split } from "../../dist/commands/split/split.js";
import { scratchFolder } from "../support/cli.js";

const OPTIONS = { policy: "wide-cone", schedule: ["iid:4%", "bursty:30%"], seeds: "1..9", onSkip: "idle" };

describe("a split's replay", () => {
  it("shows the very episodes that were scored, on a typical seed of the costliest schedule", async () => {
    const { reportData, rows, splits } = await split(OPTIONS, { out: scratchFolder(), report: () => ({}) });
    const { seed, schedule, tracks } = reportData.replay;
    const gaps = splits.map(({ policies }) => policies["wide-cone"].gap.estimate);
    expect(schedule).toBe(OPTIONS.schedule[gaps.indexOf(Math.max(...gaps))]);
    const rowOf = (arm, seed) =>
      rows.find((row) => row.arm === arm && row.schedule === schedule && row.seed === seed);

    expect(tracks.map(({ arm }) => arm)).toEqual(["teacher", "wide-cone"]);
    for (const { arm, frames, skipped, counts } of tracks) {
      const row = rowOf(arm, seed);
      expect([frames.length - 1, skipped.length, counts.at(-1)[1]]).toEqual([
        row.ticks,
        row.ticks - row.decisions,
        row.counts,
      ]);
    }
    const [fewer, more] = tracks
      .map(({ skipped }) => skipped)
      .sort((one, other) => one.length - other.length);
    expect(more.slice(0, fewer.length)).toEqual(fewer);

    const accuracy = ({ counts }) => counts.hits / counts.shots;
    const differences = Array.from(
      { length: 9 },
      (_, at) => accuracy(rowOf("teacher", at + 1)) - accuracy(rowOf("wide-cone", at + 1)),
    );
    const mean = differences.reduce((total, each) => total + each) / 9;
    const distances = differences.map((each) => Math.abs(each - mean));
    expect(distances[seed - 1]).toBeCloseTo(Math.min(...distances), 12);
  });

  it("is not recorded unless a report is written", async () => {
    expect(await split({ ...OPTIONS, seeds: "1" }, { report: () => ({}) })).not.toHaveProperty("exhibits");
  });
});
