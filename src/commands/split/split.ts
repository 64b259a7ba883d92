import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";
import { type ChunkSummary, expiryWarnings, summarizeChunks } from "../../experiment/chunks.js";
import {
  checkBaseline,
  type Experiment,
  type SceneSummary,
  schedulesOf,
  summarizeScene,
} from "../../experiment/experiment.js";
import { floorWarnings, playIdle, withIdling } from "../../experiment/floor.js";
import { baselineOption } from "../../experiment/options.js";
import { gatherReportData, type ReportData } from "../../experiment/report-data.js";
import { TrialRunner } from "../../experiment/runner.js";
import { prepareSuite, type Suite, suiteOptions, summarizeSuite } from "../../experiment/suite.js";
import type { Trial } from "../../experiment/trial.js";
import { trialsOf } from "../../experiment/trial.js";
import { SENTENCE_TEACHER_POLICY } from "../../loaders/arms.js";
import { present } from "../../report/view.js";
import type { RunContext } from "../../run/context.js";
import { MANY_EPISODES } from "../../run/heap.js";
import { parseOptions } from "../../run/options.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import {
  conversionOf,
  distinctSchedules,
  NO_WAITING_SCHEDULE,
  PAUSED_SCHEDULE,
} from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { type EpisodeRow, joined, SENTENCE_TEACHER, type Side, TEACHER } from "../../stats/rows.js";
import { splitRows } from "../../stats/split.js";
import type { ScheduleSplit, SplitAnalysis } from "../../stats/split-types.js";
import {
  checkRequiredLabels,
  checkSplitRequirements,
  parseRequirements,
  type RequirementChecks,
  requireOption,
} from "../requirements.js";
import { checkOnSlowLogs } from "./slow-logs.js";

export const splitOptions = suiteOptions.extend({ baseline: baselineOption, require: requireOption });
export type SplitOptions = z.input<typeof splitOptions>;

export interface SplitFindings extends SceneSummary, SplitAnalysis {
  readonly rows: readonly EpisodeRow[];
  /** For each arm that answered in chunks, on each schedule. */
  readonly chunks?: readonly ChunkSummary[];
  readonly reportData?: ReportData;
}

/** The split of every policy on every schedule, with the episodes behind it. */
export type SplitResult = SplitFindings & Result & Partial<RequirementChecks>;

/** The schedule that a report opens with and replays: the one on which the first policy loses most. */
export function featuredSplit(splits: readonly ScheduleSplit[]): ScheduleSplit {
  const [label] = splits.flatMap(({ policies }) => Object.keys(policies));
  const lossOn = ({ policies, time }: ScheduleSplit): number => {
    const { gap, speedGain } = policies[label] ?? { gap: label === undefined ? time : null };
    return (gap ?? speedGain)?.estimate ?? (label in policies ? -Number.MAX_VALUE : Number.NEGATIVE_INFINITY);
  };
  return splits.reduce((worst, split) => (lossOn(split) > lossOn(worst) ? split : worst));
}

/** What a split plays, and which policy it splits on which schedule. */
export function splitDesign(
  experiment: Experiment,
  baseline?: string,
): { trials: Trial[]; splits: Side[]; schedules: ScheduleSpec[] } {
  const { teacher, arms, facts } = experiment;
  checkBaseline(experiment, baseline);
  const schedules = distinctSchedules(arms.flatMap((arm) => schedulesOf(arm, experiment)));
  const splits = arms.flatMap((arm) =>
    schedulesOf(arm, experiment).map(({ text }) => ({ arm: arm.label, schedule: text })),
  );

  // the square of teacher and policies, with no waiting and on each schedule, and the arms that put it in context
  const instant = [PAUSED_SCHEDULE, NO_WAITING_SCHEDULE];
  const trials = teacher ? trialsOf({ label: TEACHER, policies: [teacher] }, [...instant, ...schedules]) : [];
  if (facts.hasSentenceTeacher && teacher?.source === TEACHER && teacher.every === undefined)
    trials.push(...trialsOf({ label: SENTENCE_TEACHER, policies: [SENTENCE_TEACHER_POLICY] }, schedules));
  for (const arm of arms.filter(({ label }) => label !== TEACHER)) {
    const own = schedulesOf(arm, experiment);
    trials.push(...trialsOf(arm, [...instant, ...own, ...own.map(conversionOf)]));
  }
  return { trials, splits, schedules };
}

/** A split plays a paused arm anyway, and so finds the games. */
export function splitRunner(session: Session, suite: Suite): TrialRunner {
  return new TrialRunner(session, suite, true);
}

/** Plays and analyses a prepared split, within a session that has begun. */
export async function runSplit(runner: TrialRunner, baseline?: string): Promise<SplitFindings> {
  const { session, suite } = runner;
  const [experiment] = suite;
  const { metric, definition, unit, arms } = experiment;
  // The sentence teacher is context, which every task must have for the suite to have it.
  const facts = {
    ...experiment.facts,
    hasSentenceTeacher: suite.every((task) => task.facts.hasSentenceTeacher),
  };
  const { trials, schedules: specs } = splitDesign({ ...experiment, facts }, baseline);
  const policies = arms.map(({ label }) => label);
  const schedules = specs.map(({ text }) => text);
  const specOf = (name: string): ScheduleSpec => specs[schedules.indexOf(name)];

  const tasks = [];
  for (const [index, rows] of (await runner.play(trials)).entries()) {
    const task = suite[index];
    const idle = await playIdle(session, task, rows);
    const floors = floorWarnings(task, rows, idle, schedules).map((floor) =>
      task.task ? `${task.task}: ${floor}` : floor,
    );
    tasks.push({ rows: withIdling(task, rows, idle), floors });
  }
  const rows = joined(tasks.map((task) => task.rows));
  if (rows.length >= MANY_EPISODES) await session.releaseWorkers();
  const chunks = summarizeChunks(rows);
  const request = { metric, definition, unit, policies, schedules, baseline };
  const asGiven = await session.compute(() =>
    splitRows(rows, { ...request, conversionOf: (name) => conversionOf(specOf(name)).text }),
  );
  const analysis = await checkOnSlowLogs(runner, rows, asGiven, specs);
  return {
    ...summarizeSuite(suite),
    ...analysis,
    ...(chunks.length > 0 && { chunks }),
    warnings: [
      ...runner.warnings,
      ...expiryWarnings(chunks, schedules),
      ...analysis.warnings,
      ...tasks.flatMap(({ floors }) => floors),
      ...present(
        suite.some(
          (task) => !isDeepStrictEqual(summarizeScene(task).timing, summarizeScene(experiment).timing),
        ) &&
          `The tasks differ in their ticks or lags, and the timing that is stated is that of ${experiment.setup.scene.name}.`,
      ),
    ],
    rows,
    ...(await gatherReportData(
      session,
      experiment,
      tasks[0].rows,
      specs,
      specOf(featuredSplit(analysis.splits).schedule),
    )),
  };
}

/**
 * Splits each policy's real-time gap into time and quality on each schedule, and says which remedy would pay.
 *
 * @example
 * const { splits } = await split({ policy: "original", schedule: "fixed:60ms" });
 * console.log(splits[0].time, splits[0].policies.original.remedy);
 */
export async function split(options: SplitOptions = {}, context: RunContext = {}): Promise<SplitResult> {
  const checked = parseOptions(splitOptions, options);
  const required = parseRequirements(checked.require);
  return Session.open(context, async (session) => {
    const { suite, plan } = await prepareSuite(session, "split", checked);
    checkRequiredLabels(required, [TEACHER, ...suite[0].arms.map(({ label }) => label)]);
    await session.begin(plan);
    const findings = await runSplit(splitRunner(session, suite), checked.baseline);
    return { ...findings, ...checkSplitRequirements(required, findings) };
  });
}
