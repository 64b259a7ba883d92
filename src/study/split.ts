import { z } from "zod";
import type { Arm } from "../catalog/arms.js";
import { conversionOf } from "../catalog/schedule-spec.js";
import { InputError } from "../io/input-error.js";
import { type EpisodeRow, NO_WAITING, PAUSED, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import { splitRows } from "../stats/split.js";
import type { SplitAnalysis } from "../stats/split-types.js";
import { type Cell, cellsOf } from "./experiment/cells.js";
import { featuredSplit, gatherExhibits } from "./experiment/exhibits.js";
import {
  type Experiment,
  prepareExperiment,
  type SceneSummary,
  summarizeScene,
} from "./experiment/experiment.js";
import { floorWarnings, playIdle, withIdling } from "./experiment/floor.js";
import { playGuarded } from "./experiment/guards.js";
import { type ExperimentOptions, experimentOptions } from "./experiment/options.js";
import type { RunContext } from "./run/context.js";
import { parseOptions } from "./run/options.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

/** What `split` plays and measures. */
export interface SplitOptions extends ExperimentOptions {
  /** The label of the policy that the others' improvement is measured from. */
  readonly baseline?: string;
}

export interface SplitFindings extends SceneSummary, SplitAnalysis {
  readonly rows: readonly EpisodeRow[];
}

/** The split of every policy on every schedule, with the episodes behind it. */
export type SplitResult = SplitFindings & Result;

export const splitOptions = experimentOptions.extend({ baseline: z.string().min(1).optional() });

function schedulesOf(arm: Arm, experiment: Experiment): readonly string[] {
  return arm.schedule === undefined ? experiment.schedules : [arm.schedule];
}

/** What a split plays, and which policy it splits on which schedule. */
export function splitDesign(
  experiment: Experiment,
  baseline?: string,
): { cells: Cell[]; splits: { arm: string; schedule: string }[] } {
  const { teacher, arms, facts } = experiment;
  if (baseline !== undefined && !arms.some(({ label }) => label === baseline)) {
    const labels = arms.map(({ label }) => label).join(", ");
    throw new InputError(`--baseline: "${baseline}" is not among the policies, which are ${labels}.`);
  }
  const splits = arms.flatMap((arm) =>
    schedulesOf(arm, experiment).map((schedule) => ({ arm: arm.label, schedule })),
  );
  const schedules = splits.map(({ schedule }) => schedule);
  // the square of teacher and policies, with no waiting and on each schedule, and the arms that put it in context
  const cells = teacher
    ? cellsOf({ label: TEACHER, policies: [teacher] }, [PAUSED, NO_WAITING, ...schedules])
    : [];
  if (facts.hasSentenceTeacher && teacher?.source === TEACHER) {
    cells.push(
      ...cellsOf({ label: SENTENCE_TEACHER, policies: [{ source: "sentence-teacher" }] }, schedules),
    );
  }
  for (const arm of arms.filter(({ label }) => label !== TEACHER)) {
    const own = schedulesOf(arm, experiment);
    cells.push(...cellsOf(arm, [PAUSED, NO_WAITING, ...own, ...own.map(conversionOf)]));
  }
  return { cells, splits };
}

/** Plays and analyses a prepared split, within a session that has begun. */
export async function runSplit(
  session: Session,
  experiment: Experiment,
  baseline?: string,
): Promise<SplitFindings> {
  const { metric, definition, unit, arms } = experiment;
  const { cells, splits } = splitDesign(experiment, baseline);
  const policies = arms.map(({ label }) => label);
  const schedules = [...new Set(splits.map(({ schedule }) => schedule))];
  const { rows: played, warnings } = await playGuarded(session, experiment, cells);
  const idle = await playIdle(session, experiment, played);
  const floors = floorWarnings(experiment, played, idle, schedules);
  const rows = withIdling(experiment, played, idle);
  const request = { metric, definition, unit, policies, schedules, baseline, conversionOf };
  const analysis = await session.compute(() => splitRows(rows, request));
  return {
    ...summarizeScene(experiment),
    ...analysis,
    warnings: [...warnings, ...analysis.warnings, ...floors],
    rows,
    ...(await gatherExhibits(session, experiment, rows, schedules, featuredSplit(analysis.splits).schedule)),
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
  return Session.open(context, async (session) => {
    const experiment = await prepareExperiment(session, "split", checked);
    await session.begin(experiment.plan);
    return runSplit(session, experiment, checked.baseline);
  });
}
