import { z } from "zod";
import { MAX_DELAY_MS, parseConveyorArms, parseDelays, resolveLine } from "../catalog/conveyor.js";
import { marginIn } from "../catalog/margin.js";
import { scheduleFile } from "../catalog/schedule-spec.js";
import { fileOf } from "../catalog/specs.js";
import type { Operation } from "../conveyor/belt.js";
import { deadlineMs, intervalMs } from "../conveyor/line.js";
import { CONVEYOR, COST_PER_PART } from "../conveyor/scene.js";
import type { Tolerance } from "../conveyor/tolerance.js";
import type { Metric } from "../engine/metric.js";
import { formatSeeds, parseSeeds } from "../io/seeds.js";
import { type EpisodeRow, groupBy, NO_WAITING, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import type { Unit } from "../stats/sample.js";
import { splitRows } from "../stats/split.js";
import type { SplitAnalysis } from "../stats/split-types.js";
import {
  type ConveyorCell,
  type Grid,
  planGrid,
  playGrid,
  probeGrid,
  roundTripOf,
  schedulesOf,
  summarizeGrid,
} from "./conveyor/cells.js";
import { modelPaths } from "./experiment/experiment.js";
import { metricOptions } from "./experiment/options.js";
import type { InspectJob } from "./jobs/inspect.js";
import type { ToleranceJob } from "./jobs/tolerance.js";
import type { RunContext } from "./run/context.js";
import { durationOption, listOption, parseOptions, wholeOption } from "./run/options.js";
import { createPlan, type Plan, pathsOf } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

/** The line, and the policies and delays that `conveyor` crosses on it. */
export interface ConveyorOptions {
  /** Each as `[LABEL=]POLICY`. The default is `teacher`, `original`, `untrained` and `random`. */
  readonly policy?: string | readonly string[];
  /** Times such as `380ms`, comma lists of them, or `latency:FILE`. The default is the paper's eight. */
  readonly delay?: string | readonly string[];
  /** `50ms` makes each delay uniform within ±50 ms. The default is 0. */
  readonly jitter?: string;
  /** What every policy but the bundled rules takes before the delay. The default is `3.7ms`. */
  readonly roundTrip?: string;
  /** `A` (the default), `B` or a YAML file. */
  readonly line?: string;
  /** The default is `running`. */
  readonly belt?: Operation["belt"];
  /** Requests queue for this many servers, up to 1,000. By default none waits for another. */
  readonly servers?: number;
  /** In each episode, up to 100 million. The default is 500. */
  readonly parts?: number;
  /** One episode for each, both ends included. The default is `950000..950009`. */
  readonly seeds?: string;
  /** The largest cost per part that does not matter. The default is the cost of one escape in 1,000 parts. */
  readonly margin?: number;
  /** `game` gives the paper's intervals. The default is `seed`. */
  readonly unit?: Unit;
}

/** The longest delay that the line tolerates on top of one round trip. */
export interface PolicyTolerance extends Tolerance {
  readonly policies: readonly string[];
  readonly roundTripMs: number;
}

export interface ConveyorFindings extends Operation, Omit<SplitAnalysis, "matchups"> {
  readonly scene: typeof CONVEYOR;
  /** `A`, `B` or the file. */
  readonly lineName: string;
  readonly intervalMs: number;
  readonly deadlineMs: number;
  readonly jitterMs: number;
  readonly cells: readonly ConveyorCell[];
  /** Empty when the belt waits, since no part is then ever late. */
  readonly tolerances: readonly PolicyTolerance[];
  readonly rows: readonly EpisodeRow[];
}

/** Each policy's cost at each delay, its split, and the delay that the line tolerates. */
export type ConveyorResult = ConveyorFindings & Result;

/** A run whose input has been checked. */
export interface PreparedConveyor {
  readonly plan: Plan;
  readonly definition: Metric;
  readonly unit: Unit;
  /** Each arm and schedule that will have rows. */
  readonly cells: readonly { readonly arm: string; readonly schedule: string }[];
  /** Those of them that will be split. */
  readonly splits: PreparedConveyor["cells"];
  /** Plays and analyses, once the session has begun. */
  run(): Promise<ConveyorFindings>;
}

const timeOption = durationOption.pipe(z.number().max(MAX_DELAY_MS, "expected at most one day"));

export const conveyorOptions = z.strictObject({
  policy: listOption.default([TEACHER, "original", "untrained", "random"]),
  delay: listOption.default(["0,200ms,340ms,360ms,370ms,380ms,400ms,600ms"]),
  jitter: timeOption.default(0),
  roundTrip: timeOption.default(3.7),
  line: z.string().trim().min(1).default("A"),
  belt: z.enum(["running", "waiting"]).default("running"),
  servers: wholeOption(1, 1000).optional(),
  parts: wholeOption(1, 100_000_000).default(500),
  seeds: z.string().default("950000..950009"),
  margin: metricOptions.shape.margin,
  unit: metricOptions.shape.unit,
});

async function findTolerances(session: Session, grid: Grid): Promise<PolicyTolerance[]> {
  const { operation, arms, jitterMs, seeds } = grid;
  if (operation.belt === "waiting") return [];
  const groups = [...groupBy(arms, (arm) => roundTripOf(arm, grid))];
  const found = await session.run<ToleranceJob>(
    "tolerance",
    groups.map(([roundTripMs]) => [operation, jitterMs, roundTripMs, seeds]),
  );
  return groups.map(([roundTripMs, members], index) => ({
    policies: members.map(({ label }) => label),
    roundTripMs,
    ...found[index],
  }));
}

async function runGrid(
  session: Session,
  grid: Grid,
  definition: Metric,
  lineName: string,
): Promise<ConveyorFindings> {
  const { operation, arms, jitterMs } = grid;
  const rows = await playGrid(session, grid);
  const policies = arms.map(({ label }) => label).filter((label) => label !== TEACHER);
  const request = {
    metric: "costPerPart",
    definition,
    unit: grid.unit,
    policies,
    schedules: schedulesOf(grid),
  };
  const analysis = await session.compute(() => splitRows(rows, request));
  const { matchups: _, splits, warnings, ...sample } = analysis;
  return {
    scene: CONVEYOR,
    lineName,
    ...operation,
    intervalMs: intervalMs(operation.line),
    deadlineMs: deadlineMs(operation.line),
    jitterMs,
    ...sample,
    tolerances: await findTolerances(session, grid),
    cells: summarizeGrid(grid, rows, analysis),
    splits,
    warnings,
    rows,
  };
}

/** Loads and checks all that the options name. */
export async function prepareConveyor(
  session: Session,
  options: z.output<typeof conveyorOptions>,
): Promise<PreparedConveyor> {
  const { belt, servers, parts, jitter: jitterMs, roundTrip: roundTripMs } = options;
  const line = resolveLine(options.line, session.folder);
  const arms = parseConveyorArms(options.policy, session.folder);
  const delays = parseDelays(options.delay, session.folder);
  const seeds = parseSeeds(options.seeds);
  const operation = { line, belt, ...(servers && { servers }), parts };
  const grid = { operation, arms, delays, jitterMs, roundTripMs, seeds, unit: options.unit };
  const cells = planGrid(grid);

  const policies = arms.flatMap((arm) => arm.policies);
  const logs = delays.flatMap(({ delay, delayMs }) => (delayMs === null ? delay : []));
  const [{ models, notes }] = await session.run<InspectJob>("inspect", [
    { scene: { name: CONVEYOR }, policies, schedules: logs },
  ]);
  session.note(...notes);
  await probeGrid(session, grid);
  const specs = delays.map(({ delay }) => delay);
  const paths = {
    ...pathsOf([
      fileOf(options.line),
      ...policies.map(({ source }) => fileOf(source)),
      ...specs.map(scheduleFile),
    ]),
    ...modelPaths(policies, models, seeds),
  };
  const stated = {
    delay: specs,
    jitter: `${jitterMs}ms`,
    roundTrip: `${roundTripMs}ms`,
    seeds: formatSeeds(seeds),
  };
  const margin = marginIn(COST_PER_PART, options.margin ?? line.costs.escape / 1000);
  const definition = { ...COST_PER_PART, ...(margin > 0 && { margin }) };
  return {
    plan: createPlan("conveyor", { ...options, ...stated }, paths, session.folder),
    definition,
    unit: options.unit,
    cells,
    splits: cells.filter(
      ({ arm, schedule }) => arm !== TEACHER && arm !== SENTENCE_TEACHER && schedule !== NO_WAITING,
    ),
    run: () => runGrid(session, grid, definition, options.line),
  };
}

/**
 * Crosses policies with delays on an inspection line, and splits each one's cost into time and quality.
 *
 * @example
 * const { cells, tolerances } = await conveyor({ policy: "original", delay: "0,380ms", servers: 2 });
 * console.log(cells[1].costPerPart, tolerances[0].delayMs);
 */
export async function conveyor(
  options: ConveyorOptions = {},
  context: RunContext = {},
): Promise<ConveyorResult> {
  const checked = parseOptions(conveyorOptions, options);
  return Session.open(context, async (session) => {
    const { plan, run } = await prepareConveyor(session, checked);
    await session.begin(plan);
    return run();
  });
}
