import { cellsOf, timelinesOf } from "../../experiment/cells.js";
import { firstHeldWhenSlow } from "../../experiment/slow-logs.js";
import { playInSuite, type Suite } from "../../experiment/suite.js";
import type { Arm } from "../../loaders/arms.js";
import type { Session } from "../../run/session.js";
import { summarizeLog } from "../../schedules/log-summary.js";
import type { LogRequestSettings } from "../../schedules/requests.js";
import { parseSchedule, withSettings } from "../../schedules/schedules.js";
import { STALL_FACTOR } from "../../schedules/slow-log.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { type Interval, isWithin } from "../../stats/interval.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { SlowLogCheck } from "../../stats/split-types.js";

/**
 * How a scan ended. `found`: a step surely costs more than the margin. `beyond-range`: every step surely costs less.
 * `unsettled`: some step may cost more, but none surely does. `undecided`: there is no margin, or no interval.
 */
export type ScanEnd = "found" | "beyond-range" | "unsettled" | "undecided";

interface Scan<Step> {
  readonly end: ScanEnd;
  /** The steps before the first that may cost too much. */
  readonly safe: readonly Step[];
  /** The first step that surely does. */
  readonly tooSlow?: Step;
  /** Every step that was played, with what an instant server would gain there. */
  readonly points: readonly (Omit<Step, "spec"> & {
    readonly schedule: string;
    readonly speedGain: Interval;
  })[];
}

/** Plays a schedule, and gives what an instant server would gain there. */
type CostOf = (spec: ScheduleSpec) => Promise<Interval>;

/** The two ends between which latency starts to cost a policy more than the margin. */
export interface Budget {
  /** Every latency up to this is safe. With `undecided` it is null. */
  readonly latencyMs: number | null;
  readonly ticks: number | null;
  /** With `found`: the shortest latency that is surely too slow, to a tenth of a millisecond or finer. */
  readonly tooSlowFromMs: number | null;
  readonly tooSlowFromTicks: number | null;
  readonly end: ScanEnd;
  readonly scan: readonly {
    readonly schedule: string;
    readonly latencyMs: number;
    readonly ticks: number;
    readonly speedGain: Interval;
  }[];
}

/** How many times faster a log must be for its latency to cost a policy less than the margin. */
export interface SpeedUp {
  readonly schedule: string;
  /** This much is surely enough, and 1 is the log as it is. Null when the scan is undecided, or no step is safe. */
  readonly speedUp: number | null;
  /** With `found`: this much is surely too little. */
  readonly tooSlowAt: number | null;
  readonly end: ScanEnd;
  /** Whether the least speed-up that is enough for the log as it is given was enough for its slow version too. */
  readonly slowLog?: SlowLogCheck;
  /** From the fastest step down. */
  readonly scan: readonly {
    readonly schedule: string;
    readonly speedUp: number;
    readonly speedGain: Interval;
  }[];
}

/** Round figures about a quarter apart, in hundredths. They repeat in each power of ten. */
const SPEED_UP_STEPS = [100, 125, 160, 200, 250, 320, 400, 500, 630, 800];

/** Undefined without a margin or intervals. `rows` are those of the split. */
function costsFor(session: Session, suite: Suite, arm: Arm, rows: readonly EpisodeRow[]): CostOf | undefined {
  const [experiment] = suite;
  const { definition, unit } = experiment;
  const instant = rows.filter((row) => row.arm === arm.label && row.schedule === NO_WAITING);
  const beside = rows.filter((row) => row.arm === arm.label || row.arm === TEACHER);
  const instantScore = new Scores(instant, definition, unit, beside).of(arm.label, NO_WAITING);
  if (definition.margin === undefined || Number.isNaN(instantScore?.bounds().high)) return undefined;
  return async (spec) => {
    const schedule = spec.text;
    if ((await timelinesOf(session, experiment, [spec])).get(schedule) === NO_WAITING)
      return { estimate: 0, low: 0, high: 0 };
    const waiting = await playInSuite(session, suite, cellsOf(arm, [spec]), instant);
    const scores = new Scores([...instant, ...waiting], definition, unit, beside);
    return scores
      .loss(scores.of(arm.label, NO_WAITING), scores.of(arm.label, schedule))
      ?.interval() as Interval;
  };
}

/**
 * Plays ever slower schedules until the lower bound of speedGain passes the margin. It never bisects, since loss does
 * not rise steadily with latency.
 */
async function scanUpward<Step extends { readonly spec: ScheduleSpec }>(
  steps: readonly Step[],
  costOf: CostOf | undefined,
  margin: number | undefined,
): Promise<Scan<Step>> {
  const [safe, points]: [Step[], Scan<Step>["points"][number][]] = [[], []];
  if (!costOf || margin === undefined) return { end: "undecided", safe, points };
  for (const [index, step] of steps.entries()) {
    const { spec, ...figures } = step;
    const speedGain = await costOf(spec);
    points.push({ schedule: spec.text, ...figures, speedGain });
    if (speedGain.low !== null && speedGain.low > margin)
      return { end: "found", safe, tooSlow: step, points };
    if (safe.length === index && isWithin(speedGain, margin)) safe.push(step);
  }
  return { end: safe.length === steps.length ? "beyond-range" : "unsettled", safe, points };
}

/** The first round latency that takes this many ticks. At 35 Hz, 28.6 ms is the first to take 2. */
function shortestLatencyMs(ticks: number, tickMs: number): number {
  let stepsPerMs = 10;
  while (stepsPerMs * tickMs < 10) stepsPerMs *= 10;
  return (Math.floor((ticks - 1) * tickMs * stepsPerMs + 1e-6) + 1) / stepsPerMs;
}

/** Scans fixed latencies tick by tick. One tick is always within the budget, since it is no waiting. */
export async function findBudget(
  session: Session,
  suite: Suite,
  arm: Arm,
  rows: readonly EpisodeRow[],
  maxTicks: number,
): Promise<Budget> {
  const [{ facts, definition }] = suite;
  const { tickMs } = facts;
  const [oneTick, ...steps] = Array.from({ length: maxTicks }, (_, index) => {
    const latencyMs = (index + 1) * tickMs;
    return { spec: parseSchedule(`fixed:${latencyMs}ms`), latencyMs, ticks: index + 1 };
  });
  const { end, safe, tooSlow, points } = await scanUpward(
    steps,
    costsFor(session, suite, arm, rows),
    definition.margin,
  );
  const { latencyMs = null, ticks = null } = end === "undecided" ? {} : (safe.at(-1) ?? oneTick);
  return {
    latencyMs,
    ticks,
    tooSlowFromMs: tooSlow ? shortestLatencyMs(tooSlow.ticks, tickMs) : null,
    tooSlowFromTicks: tooSlow?.ticks ?? null,
    end,
    scan: points,
  };
}

/** Scans scaled copies of a log, from one so fast that not even its slow version waits down to the log as it is. */
export async function findSpeedUp(
  session: Session,
  suite: Suite,
  arm: Arm,
  rows: readonly EpisodeRow[],
  spec: ScheduleSpec<LogRequestSettings>,
): Promise<SpeedUp> {
  // A cap or a time-out hides how slow the requests behind it are, and scaling does not shorten it.
  const log = await session.compute(() =>
    summarizeLog({ ...spec, values: { ...spec.values, capMs: undefined, timeoutMs: undefined } }),
  );
  const [{ facts, definition }] = suite;
  const { scale, padMs } = spec.values;
  const steps = [{ spec: spec as ScheduleSpec, speedUp: 1 }];
  for (let step = 1, speedUp = 1; speedUp * facts.tickMs < STALL_FACTOR * log.maxMs; step++) {
    speedUp = Number(`${SPEED_UP_STEPS[step % 10]}e${Math.floor(step / 10) - 2}`);
    const faster = { scale: scale / speedUp, ...(padMs && { pad: `${padMs / speedUp}ms` }) };
    steps.unshift({ spec: withSettings(spec, faster), speedUp });
  }
  const costOf = costsFor(session, suite, arm, rows);
  const { end, safe, tooSlow, points } = await scanUpward(steps, costOf, definition.margin);
  const held = costOf && (await firstHeldWhenSlow(session, suite, [...safe].reverse(), costOf));
  const holds = held === safe.at(-1);
  return {
    schedule: spec.text,
    speedUp: held?.speedUp ?? null,
    tooSlowAt: tooSlow?.speedUp ?? null,
    end: end === "beyond-range" && !holds ? "unsettled" : end,
    ...(safe.length > 0 && { slowLog: { requests: log.samples, holds } }),
    scan: points,
  };
}
