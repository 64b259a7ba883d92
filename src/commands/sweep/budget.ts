import { cellsOf, timelinesOf } from "../../experiment/cells.js";
import { playInSuite, type Suite } from "../../experiment/suite.js";
import type { Arm } from "../../loaders/arms.js";
import type { Session } from "../../run/session.js";
import { summarizeLog } from "../../schedules/log-summary.js";
import type { LogRequestSettings } from "../../schedules/requests.js";
import { parseSchedule, withSettings } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";

/**
 * How a scan ended. `found`: a step surely costs more than the margin. `beyond-range`: every step surely costs less.
 * `unsettled`: some step may cost more, but none surely does. `undecided`: there is no margin, or no interval.
 */
export type ScanEnd = "found" | "beyond-range" | "unsettled" | "undecided";

export interface Scan<Step> {
  readonly end: ScanEnd;
  /** The last step before the first that may cost too much. */
  readonly lastSafe?: Step;
  /** The first step that surely does. */
  readonly tooSlow?: Step;
  /** Every step that was played, with what an instant server would gain there. */
  readonly points: readonly (Step & { readonly schedule: string; readonly speedGain: Interval })[];
}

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
  /** From the fastest step down. */
  readonly scan: readonly {
    readonly schedule: string;
    readonly speedUp: number;
    readonly speedGain: Interval;
  }[];
}

/** Round figures about a quarter apart, in hundredths. They repeat in each power of ten. */
const SPEED_UP_STEPS = [100, 125, 160, 200, 250, 320, 400, 500, 630, 800];

/**
 * Plays ever slower schedules until the lower bound of speedGain passes the margin. It never bisects, since loss does
 * not rise steadily with latency. `rows` are those of the split.
 */
async function scanUpward<Step extends object>(
  session: Session,
  suite: Suite,
  arm: Arm,
  rows: readonly EpisodeRow[],
  steps: readonly (readonly [spec: ScheduleSpec, step: Step])[],
): Promise<Scan<Step>> {
  const [experiment] = suite;
  const { definition, unit } = experiment;
  const { margin } = definition;
  const points: Scan<Step>["points"][number][] = [];
  const instant = rows.filter((row) => row.arm === arm.label && row.schedule === NO_WAITING);
  const beside = rows.filter((row) => row.arm === arm.label || row.arm === TEACHER);
  const instantScore = new Scores(instant, definition, unit, beside).of(arm.label, NO_WAITING);
  if (margin === undefined || Number.isNaN(instantScore?.bounds().high)) return { end: "undecided", points };

  const timelines = await timelinesOf(
    session,
    experiment,
    steps.map(([spec]) => spec),
  );
  const costOf = async (spec: ScheduleSpec): Promise<Interval> => {
    const schedule = spec.text;
    if (timelines.get(schedule) === NO_WAITING) return { estimate: 0, low: 0, high: 0 };
    const waiting = await playInSuite(session, suite, cellsOf(arm, [spec]), instant);
    const scores = new Scores([...instant, ...waiting], definition, unit, beside);
    return scores
      .loss(scores.of(arm.label, NO_WAITING), scores.of(arm.label, schedule))
      ?.interval() as Interval;
  };
  let lastSafe: Step | undefined;
  let isSafe = true;
  for (const [spec, step] of steps) {
    const speedGain = await costOf(spec);
    points.push({ schedule: spec.text, ...step, speedGain });
    if (speedGain.low !== null && speedGain.low > margin)
      return { end: "found", lastSafe, tooSlow: step, points };
    // A score that waiting has made undefined is not known to be within the margin.
    isSafe &&= speedGain.high !== null && speedGain.high < margin;
    if (isSafe) lastSafe = step;
  }
  return { end: isSafe ? "beyond-range" : "unsettled", lastSafe, points };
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
  const { tickMs } = suite[0].facts;
  const [[, oneTick], ...steps] = Array.from({ length: maxTicks }, (_, index) => {
    const latencyMs = (index + 1) * tickMs;
    return [parseSchedule(`fixed:${latencyMs}ms`), { latencyMs, ticks: index + 1 }] as const;
  });
  const { end, lastSafe = oneTick, tooSlow, points } = await scanUpward(session, suite, arm, rows, steps);
  const { latencyMs = null, ticks = null } = end === "undecided" ? {} : lastSafe;
  return {
    latencyMs,
    ticks,
    tooSlowFromMs: tooSlow ? shortestLatencyMs(tooSlow.ticks, tickMs) : null,
    tooSlowFromTicks: tooSlow?.ticks ?? null,
    end,
    scan: points,
  };
}

/** Scans scaled copies of a log, from one so fast that nothing waits down to the log as it is. */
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
  const longestWaitMs = log.maxMs * (log.successful < log.samples ? 2 : 1);
  const steps: [ScheduleSpec, { speedUp: number }][] = [[spec, { speedUp: 1 }]];
  for (let step = 1, speedUp = 1; speedUp * suite[0].facts.tickMs < longestWaitMs; step++) {
    speedUp = Number(`${SPEED_UP_STEPS[step % 10]}e${Math.floor(step / 10) - 2}`);
    steps.unshift([withSettings(spec, { scale: spec.values.scale / speedUp }), { speedUp }]);
  }
  const { end, lastSafe, tooSlow, points } = await scanUpward(session, suite, arm, rows, steps);
  return {
    schedule: spec.text,
    speedUp: lastSafe?.speedUp ?? null,
    tooSlowAt: tooSlow?.speedUp ?? null,
    end,
    scan: points,
  };
}
