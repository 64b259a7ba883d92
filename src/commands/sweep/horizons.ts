import { summarizeChunks } from "../../experiment/chunks.js";
import { schedulesOf } from "../../experiment/experiment.js";
import type { TrialRunner } from "../../experiment/runner.js";
import { trialsOf } from "../../experiment/trial.js";
import type { Arm } from "../../loaders/arms.js";
import type { Interval } from "../../stats/interval.js";
import type { EpisodeRow } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { Statistic } from "../../stats/statistic.js";

/** One policy's client at several horizons, on one schedule. */
export interface HorizonScan {
  readonly policy: string;
  readonly schedule: string;
  readonly setting: "execute" | "every";
  readonly points: readonly {
    readonly horizon: number;
    readonly score: Interval;
    /** Over the policy's own horizon. The intervals hold for all the horizons at once. */
    readonly gain: Interval;
    readonly starvedShare: number | null;
  }[];
}

export function horizonSettingOf({ policies }: Arm): HorizonScan["setting"] | undefined {
  return (["execute", "every"] as const).find((name) =>
    policies.every((policy) => policy[name] !== undefined),
  );
}

/** `rows` are those of the split. */
export async function scanHorizons(
  runner: TrialRunner,
  arm: Arm,
  rows: readonly EpisodeRow[],
  horizons: readonly number[],
): Promise<HorizonScan[]> {
  const [experiment] = runner.suite;
  const { definition, unit } = experiment;
  const setting = horizonSettingOf(arm);
  if (!setting) return [];
  const scans: HorizonScan[] = [];
  for (const spec of schedulesOf(arm, experiment)) {
    const schedule = spec.text;
    const own = trialsOf(arm, [spec]);
    const trials = horizons.flatMap((horizon) =>
      own.map((trial) => ({
        ...trial,
        policy: { ...trial.policy, [setting]: horizon },
        variant: String(horizon),
      })),
    );
    const played = (await runner.play([...own, ...trials])).flat();
    const scores = new Scores(played, definition, unit, rows);
    const points = horizons.map((horizon) => {
      const score = scores.of(arm.label, String(horizon)) as Statistic;
      const [chunks] = summarizeChunks(played.filter(({ variant }) => variant === String(horizon)));
      return {
        horizon,
        score: score.interval(),
        gain: (scores.lead(score, scores.of(arm.label, schedule)) as Statistic).interval({
          simultaneous: horizons.length,
        }),
        starvedShare: chunks?.starvedShare ?? null,
      };
    });
    scans.push({ policy: arm.label, schedule, setting, points });
  }
  return scans;
}
