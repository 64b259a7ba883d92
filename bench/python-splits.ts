// Whole splits of Python policies, each against the loop that a user would write for the same arms.
import { ok } from "node:assert";
import { join } from "node:path";
import { packagePath } from "../dist/io/files.js";
import { BIN, inScratchFolder, runNode, runPython, timeRepeats } from "./measure.js";

const GAP_TICKS = 3;

export interface Seconds {
  readonly ours: number[];
  readonly theirs: number[];
}

interface Contest {
  readonly env: string;
  readonly tickMs: number;
  readonly idle: string;
  readonly seeds: number;
  /** The teacher, if there is one, and the policy. */
  readonly players: readonly string[];
  readonly flags: readonly string[];
  readonly baseline: string;
  readonly repeats: number;
}

/** Both times include starting. The split also plays its guards, and resamples. */
async function contest(python: string, given: Contest): Promise<Seconds> {
  const { env, tickMs, idle, seeds, players, flags, baseline, repeats } = given;
  const words = [
    ...`split --scene gym:${env} --tick ${tickMs}ms --idle ${idle} --lag 0 --json`.split(" "),
    ...[
      "--schedule",
      `fixed:${GAP_TICKS * tickMs}ms`,
      "--seeds",
      `1..${seeds}`,
      "--python",
      python,
      ...flags,
    ],
    ...players.flatMap((player, index) =>
      index < players.length - 1 ? ["--teacher", player] : ["--policy", `ours=${player}`],
    ),
  ];
  const seconds: Seconds = { ours: [], theirs: [] };
  let [printed, expected] = ["", [0]];
  for (let repeat = 0; repeat < repeats; repeat++) {
    seconds.ours.push(
      ...(await timeRepeats(1, () => {
        printed = runNode([BIN, ...words]);
      })),
    );
    seconds.theirs.push(
      ...(await timeRepeats(1, () => {
        expected = runPython(python, baseline, env, idle, `${GAP_TICKS}`, `${seeds}`, ...players);
      })),
    );
  }
  const [{ teacher, policies }] = JSON.parse(printed).splits;
  const arms = [...(players.length > 1 ? [teacher] : []), policies.ours.scores];
  const means = arms.flatMap(({ noWaiting, onSchedule }) => [noWaiting.estimate, onSchedule.estimate]);
  // A batch changes a network's last bits.
  ok(
    means.every((mean, arm) => Math.abs(mean / expected[arm] - 1) < 1e-3),
    `The two did not play the same episodes: ${means} against ${expected}.`,
  );
  return seconds;
}

const PENDULUM = { env: "Pendulum-v1", tickMs: 50, idle: "[0]", seeds: 400 };

export function benchCartPole(python: string): Promise<Seconds> {
  return contest(python, {
    env: "CartPole-v1",
    tickMs: 20,
    idle: "0",
    seeds: 100,
    players: ["teacher", "ppo"].map((name) => packagePath(`examples/cartpole/${name}.py`)),
    flags: ["--threads", "1"],
    baseline: "user_loop.py",
    repeats: 3,
  });
}

export function benchTorch(python: string): Promise<Seconds> {
  const players = [packagePath("bench/wide_policy.py")];
  return contest(python, { ...PENDULUM, players, flags: [], baseline: "user_loop.py", repeats: 3 });
}

export function benchBaselines(python: string): Promise<Seconds> {
  return inScratchFolder((folder) => {
    const [model, baseline] = [join(folder, "ppo.zip"), "vector_loop.py"];
    runPython(python, baseline, PENDULUM.env, model);
    return contest(python, {
      ...PENDULUM,
      players: [model],
      flags: ["--batch", "100"],
      baseline,
      repeats: 3,
    });
  });
}
