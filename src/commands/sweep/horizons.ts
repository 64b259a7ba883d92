import { cellsOf } from "../../experiment/cells.js";
import { summarizeChunks } from "../../experiment/chunks.js";
import { schedulesOf } from "../../experiment/experiment.js";
import { playInSuite, type Suite } from "../../experiment/suite.js";
import type { Arm } from "../../loaders/arms.js";
import type { Session } from "../../run/session.js";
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
  session: Session,
  suite: Suite,
  arm: Arm,
  rows: readonly EpisodeRow[],
  horizons: readonly number[],
): Promise<HorizonScan[]> {
  const [{ definition, unit }] = suite;
  const setting = horizonSettingOf(arm);
  if (!setting) return [];
  const scans: HorizonScan[] = [];
  for (const spec of schedulesOf(arm, suite[0])) {
    const schedule = spec.text;
    const own = rows.filter((row) => row.arm === arm.label && row.schedule === schedule);
    // Each horizon is scored as the same arm on a schedule of its own, so that the models behind a label stay paired.
    const played: EpisodeRow[][] = [];
    for (const horizon of horizons) {
      const policies = arm.policies.map((policy) => ({ ...policy, [setting]: horizon }));
      const isOwn = arm.policies.every((policy) => policy[setting] === horizon);
      const cells = cellsOf(arm, [spec]).map((cell, at) => ({ ...cell, policy: policies[at] }));
      played.push(
        isOwn
          ? own
          : (await playInSuite(session, suite, cells, rows)).map((row) => ({
              ...row,
              schedule: String(horizon),
              sameAs: undefined,
            })),
      );
    }
    const scores = new Scores([...new Set([own, ...played])].flat(), definition, unit, rows);
    const points = played.map((each, at) => {
      const score = scores.of(arm.label, each[0].schedule) as Statistic;
      return {
        horizon: horizons[at],
        score: score.interval(),
        gain: (scores.lead(score, scores.of(arm.label, schedule)) as Statistic).interval({
          simultaneous: horizons.length,
        }),
        starvedShare: summarizeChunks(each)[0]?.starvedShare ?? null,
      };
    });
    scans.push({ policy: arm.label, schedule, setting, points });
  }
  return scans;
}
