import { deepStrictEqual } from "node:assert";
import { execFileSync } from "node:child_process";
import { split } from "../dist/index.js";
import { packagePath } from "../dist/io/files.js";

const [TEACHER, POLICY] = ["teacher", "ppo"].map((name) => packagePath(`examples/cartpole/${name}.py`));
const [TICK_MS, GAP_TICKS, SEEDS, REPEATS] = [20, 3, 100, 3];

export interface GymnasiumTimes {
  readonly splitMs: number;
  readonly loopMs: number;
  readonly ratio: number;
}

/**
 * A whole CartPole split on one thread, against a plain Python loop that plays only its four arms. Both times include
 * starting Python, and each is the best of three. The split also plays the guards and the paused and converted arms.
 */
export async function benchGymnasium(python = "python3"): Promise<GymnasiumTimes> {
  const schedule = `fixed:${GAP_TICKS * TICK_MS}ms`;
  const options = {
    scene: "gym:CartPole-v1",
    tick: `${TICK_MS}ms`,
    idle: "0",
    lag: 0,
    teacher: TEACHER,
    policy: POLICY,
    schedule,
    seeds: `1..${SEEDS}`,
  };
  let [splitMs, loopMs] = [Infinity, Infinity];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const startedAt = performance.now();
    const { rows } = await split(options, { threads: 1, python });
    const betweenAt = performance.now();
    const printed = execFileSync(python, [
      packagePath("bench/gymnasium_loop.py"),
      TEACHER,
      POLICY,
      `${GAP_TICKS}`,
      `${SEEDS}`,
    ]);
    splitMs = Math.min(splitMs, betweenAt - startedAt);
    loopMs = Math.min(loopMs, performance.now() - betweenAt);

    const totalOf = (arm: string, on: string): number =>
      rows.reduce(
        (total, row) => total + (row.arm === arm && row.schedule === on ? row.counts.return : 0),
        0,
      );
    const totals = ["teacher", "ppo"].flatMap((arm) => [totalOf(arm, "none"), totalOf(arm, schedule)]);
    deepStrictEqual(totals, JSON.parse(printed.toString()), "The two did not play the same episodes.");
  }
  return { splitMs, loopMs, ratio: splitMs / loopMs };
}
