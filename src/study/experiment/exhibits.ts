import type { ScheduleDescription } from "../../catalog/schedule-description.js";
import type { EpisodeRow } from "../../stats/rows.js";
import type { ScheduleSplit } from "../../stats/split-types.js";
import type { DescribeJob } from "../jobs/describe.js";
import type { Session } from "../run/session.js";
import type { Experiment } from "./experiment.js";
import { type Replay, recordReplay } from "./replay.js";

/** What a report shows beyond the figures. Like a result's rows, it stays out of the JSON. */
export interface Exhibits {
  readonly schedules: readonly ScheduleDescription[];
  readonly replay?: Replay;
}

/** The schedule that a report opens with and replays: the one on which the first policy loses most. */
export function featuredSplit(splits: readonly ScheduleSplit[]): ScheduleSplit {
  const [label] = splits.flatMap(({ policies }) => Object.keys(policies));
  const lossOn = ({ policies, time }: ScheduleSplit): number => {
    const { gap, speedGain } = policies[label] ?? { gap: label === undefined ? time : null };
    return (gap ?? speedGain)?.estimate ?? (label in policies ? -Number.MAX_VALUE : Number.NEGATIVE_INFINITY);
  };
  return splits.reduce((worst, split) => (lossOn(split) > lossOn(worst) ? split : worst));
}

/** To be spread into a result. It is empty, and costs nothing, unless a report will be written. */
export async function gatherExhibits(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  schedules: readonly string[],
  replayed = schedules[0],
): Promise<{ exhibits?: Exhibits }> {
  const { out, report } = session.context;
  if (out === undefined || !report) return {};
  const clock = { tickMs: experiment.facts.tickMs, lag: experiment.facts.lag };
  return {
    exhibits: {
      schedules: await Promise.all(
        schedules.map((schedule) => session.runAfresh<DescribeJob>("describe", { schedule, clock })),
      ),
      replay: await recordReplay(session, experiment, rows, replayed),
    },
  };
}
