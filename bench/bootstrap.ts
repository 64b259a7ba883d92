// The paired interval of a difference in pooled accuracy, over 1,000 games and 10,000 resamples.
import { ok } from "node:assert";
import { execFileSync } from "node:child_process";
import { split } from "../dist/index.js";
import { packagePath } from "../dist/io/files.js";
import { Scores } from "../dist/stats/scores.js";
import { pythonHas, timeRepeats } from "./measure.js";

const REPEATS = 7;
const SCHEDULES = ["none", "iid:8%"];

/** Seconds of each repeat. Ours start from rows, and SciPy's from arrays. */
export async function benchBootstrap(python: string): Promise<{ ours: number[]; scipy?: number[] }> {
  const { rows: all, definition } = await split({ policy: "teacher", seeds: "1..1000" });
  const cells = SCHEDULES.map((on) =>
    all.filter(({ arm, schedule }) => arm === "teacher" && schedule === on),
  );
  const interval = () => {
    const scores = new Scores(cells.flat(), definition);
    return scores.loss(scores.of("teacher", SCHEDULES[0]), scores.of("teacher", SCHEDULES[1]))?.interval();
  };
  const { low, high } = interval() ?? {};
  const ours = await timeRepeats(REPEATS, interval);
  if (!pythonHas(python, "scipy")) return { ours };

  const columns = cells.flatMap((rows) =>
    ["hits", "shots"].map((name) => rows.map(({ counts }) => counts[name])),
  );
  const input = JSON.stringify({ columns, repeats: REPEATS });
  const scipy = JSON.parse(
    execFileSync(python, [packagePath("bench/bootstrap_scipy.py")], { input }).toString(),
  );
  ok(
    Math.abs(scipy.low - Number(low)) < 0.05 && Math.abs(scipy.high - Number(high)) < 0.05,
    "The intervals differ.",
  );
  return { ours, scipy: scipy.seconds };
}
