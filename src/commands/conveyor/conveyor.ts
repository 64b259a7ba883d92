import type { z } from "zod";
import type { Operation } from "../../conveyor/belt.js";
import { deadlineMs, intervalMs } from "../../conveyor/line.js";
import { CONVEYOR, COST_PER_PART } from "../../conveyor/scene.js";
import type { Tolerance } from "../../conveyor/tolerance.js";
import type { Metric } from "../../engine/metric.js";
import { givenPolicies, inspectInputs } from "../../experiment/inspect.js";
import { marginIn } from "../../experiment/metric.js";
import { option, within } from "../../io/input-error.js";
import { formatSeeds, parseSeeds } from "../../io/seeds.js";
import { isName } from "../../loaders/bundled.js";
import { parseScene } from "../../loaders/scenes.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import { createPlan, type Plan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import {
  type EpisodeRow,
  groupBy,
  NO_WAITING,
  SENTENCE_TEACHER,
  type Side,
  TEACHER,
} from "../../stats/rows.js";
import type { Unit } from "../../stats/sample.js";
import { splitRows } from "../../stats/split.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import {
  type ConveyorCell,
  type Grid,
  gridSchedules,
  planGrid,
  playGrid,
  probeGrid,
  roundTripOf,
  summarizeGrid,
} from "./grid.js";
import {
  type ConveyorOptions,
  conveyorOptions,
  parseConveyorArms,
  parseDelayMs,
  parseDelays,
  resolveLine,
} from "./inputs.js";
import { toleranceJob } from "./job.js";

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
  readonly cells: readonly Side[];
  /** Those of them that will be split. */
  readonly splits: PreparedConveyor["cells"];
  /** Plays and analyses, once the session has begun. */
  run(): Promise<ConveyorFindings>;
}

async function findTolerances(session: Session, grid: Grid): Promise<PolicyTolerance[]> {
  const { operation, arms, jitterMs, seeds } = grid;
  if (operation.belt === "waiting") return [];
  const groups = [...groupBy(arms, (arm) => roundTripOf(arm, grid))];
  const found = await session.run(
    toleranceJob,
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
    schedules: gridSchedules(grid),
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
  const { belt, servers, parts } = options;
  const [jitterMs, roundTripMs] = (["jitter", "roundTrip"] as const).map((name) =>
    parseDelayMs(options[name], option(name)),
  );
  const line = within(option("line"), () => resolveLine(options.line, session.folder));
  const arms = parseConveyorArms(options.policy, session.folder);
  const given = parseDelays(options.delay, session.folder);
  const delays = given.map(([delay]) => delay);
  const seeds = parseSeeds(options.seeds);
  const operation = { line, belt, ...(servers && { servers }), parts };
  const grid = { operation, arms, delays, jitterMs, roundTripMs, seeds, unit: options.unit };
  const cells = planGrid(grid);

  const schedules = given.map(([{ delay }, where]) => [delay, where] as const);
  const { paths, notes } = await inspectInputs(
    session,
    { scene: parseScene(CONVEYOR), policies: givenPolicies(arms), schedules },
    seeds,
  );
  session.note(...notes);
  await probeGrid(session, grid);

  if (!isName(options.line)) paths[options.line] = options.line;
  const stated = {
    delay: delays.map(({ delay }) => delay.text),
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
