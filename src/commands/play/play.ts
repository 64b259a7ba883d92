import type { z } from "zod";
import type { Metric } from "../../engine/metric.js";
import { type ChunkSummary, expiryWarnings, summarizeChunks } from "../../experiment/chunks.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import { gatherReportData, type ReportData } from "../../experiment/report-data.js";
import { TrialRunner } from "../../experiment/runner.js";
import { prepareSuite, suiteOptions, summarizeSuite } from "../../experiment/suite.js";
import { trialsOf } from "../../experiment/trial.js";
import { InputError } from "../../io/input-error.js";
import { defaultPolicy } from "../../loaders/bundled.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, skippedShareOf, totalOf } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { Scores } from "../../stats/scores.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import {
  checkRequiredLabels,
  checkRequirements,
  parseRequirements,
  type RequirementChecks,
  requireOption,
} from "../requirements.js";

export const playOptions = suiteOptions.extend({ require: requireOption });
export type PlayOptions = z.input<typeof playOptions>;

/** One policy's metrics and totals on one schedule. */
export interface PlayResult extends Result, SceneSummary, Sample, Partial<RequirementChecks> {
  readonly policy: string;
  readonly schedule: string;
  /** Each of the scene's metrics, by name. */
  readonly metrics: Readonly<Record<string, Interval>>;
  readonly definitions: Readonly<Record<string, Metric>>;
  /** Each count over all episodes, with `ticks` and `decisions`. */
  readonly totals: Readonly<Record<string, number>>;
  readonly skippedShare: number | null;
  /** In a suite, each task's score. */
  readonly tasks?: Readonly<Record<string, Interval>>;
  /** Present where the policy answered in chunks. */
  readonly chunks?: readonly ChunkSummary[];
  readonly rows: readonly EpisodeRow[];
  readonly reportData?: ReportData;
}

function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** Plays one policy on one schedule, and gives its metrics. The default policy is the scene's first bundled decider. */
export async function play(options: PlayOptions = {}, context: RunContext = {}): Promise<PlayResult> {
  const checked = parseOptions(playOptions, options);
  const required = parseRequirements(checked.require, ["score"]);
  checked.policy ??= defaultPolicy(checked.scene[0], checked.teacher);
  return Session.open(context, async (session) => {
    const { suite, plan } = await prepareSuite(session, "play", checked, checked.unit !== "game");
    const [experiment] = suite;
    const { arms, schedules, facts, metric, definition, unit } = experiment;
    if (arms.length > 1 || schedules.length > 1) {
      throw new InputError("play takes one policy and one schedule. To compare several, use split.");
    }
    checkRequiredLabels(required, [arms[0].label]);
    await session.begin(plan);
    const [{ label, schedule: spec = schedules[0] }] = arms;
    const [schedule, runner] = [spec.text, new TrialRunner(session, suite)];
    const tasks = await runner.play(trialsOf(arms[0], [spec]));
    const rows = tasks.flat();

    // Only the chosen metric is known to mean the same in every task.
    const definitions = { ...(suite.length === 1 && facts.metrics), [metric]: definition };
    const scores = await session.compute(() =>
      Object.fromEntries(Scores.ofEach(rows, Object.entries(definitions), unit)),
    );
    const { sample } = scores[metric];
    const [{ counts, ticks, decisions }] = rows;
    const shared = Object.entries(counts).filter(([name]) => rows.every((row) => name in row.counts));
    const chunks = summarizeChunks(rows);
    return {
      ...summarizeSuite(suite),
      policy: label,
      schedule,
      ...sample,
      metrics: mapValues(scores, (each) => each.of(label, schedule)?.interval() as Interval),
      definitions,
      totals: mapValues({ ...Object.fromEntries(shared), ticks, decisions }, (_, name) =>
        totalOf(rows, name),
      ),
      skippedShare: skippedShareOf(rows),
      ...(scores[metric].tasks.size > 0 && {
        tasks: mapValues(
          Object.fromEntries(scores[metric].tasks),
          (task) => task.of(label, schedule)?.interval() as Interval,
        ),
      }),
      ...checkRequirements(
        required,
        [{ policy: label, schedule, figures: { score: scores[metric].of(label, schedule)?.interval() } }],
        { definition, rows },
      ),
      ...(chunks.length > 0 && { chunks }),
      warnings: [
        ...runner.warnings,
        ...expiryWarnings(chunks, [schedule]),
        ...sampleWarnings(scores[metric]),
      ],
      rows,
      ...(await gatherReportData(session, experiment, tasks[0], [spec])),
    };
  });
}
