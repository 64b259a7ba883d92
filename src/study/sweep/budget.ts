import type { Arm } from "../../catalog/arms.js";
import { scaleOf } from "../../catalog/latencies.js";
import { summarizeLog } from "../../catalog/latency-summary.js";
import { parseScheduleSpec, withSettings } from "../../catalog/schedule-spec.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, NO_WAITING } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import { cellsOf, playCells } from "../experiment/cells.js";
import type { Experiment } from "../experiment/experiment.js";
import type { Session } from "../run/session.js";

/** How a scan ended: at the first step that costs too much, past its last step, or for want of a margin or an interval. */
export type ScanEnd = "found" | "beyond-range" | "undecided";

export interface Scan<Step> {
  readonly end: ScanEnd;
  /** The last step before the first that costs too much. */
  readonly lastWithin?: Step;
  /** Every step that was played, with what an instant server would gain there. */
  readonly points: readonly (Step & { readonly speedGain: Interval })[];
}

/** The longest latency that costs a policy less than the margin. */
export interface Budget {
  /** With `beyond-range`, the budget is at least this. With `undecided` it is null. */
  readonly latencyMs: number | null;
  readonly ticks: number | null;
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
  /** 1 when the log is fast enough as it is. Null when the scan is undecided, or even its first step costs too much. */
  readonly speedUp: number | null;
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
 * Plays ever slower schedules until the upper bound of speedGain first passes the margin. It never bisects, since loss
 * does not rise steadily with latency. `rows` must hold the arm's episodes with no waiting.
 */
async function scanUpward<Step extends { readonly schedule: string }>(
  session: Session,
  experiment: Experiment,
  arm: Arm,
  rows: readonly EpisodeRow[],
  steps: readonly Step[],
): Promise<Scan<Step>> {
  const { definition } = experiment;
  const points: (Step & { speedGain: Interval })[] = [];
  if (definition.margin === undefined) return { end: "undecided", points };
  const instant = rows.filter((row) => row.arm === arm.label && row.schedule === NO_WAITING);
  const gameOf = new Map(instant.map(({ seed, game }) => [seed, game]));
  let lastWithin: Step | undefined;
  for (const step of steps) {
    const waiting = await playCells(session, experiment, cellsOf(arm, [step.schedule]), gameOf);
    const scores = new Scores([...instant, ...waiting.rows], definition);
    const instantScore = scores.of(arm.label, NO_WAITING);
    const speedGain = scores.loss(instantScore, scores.of(arm.label, step.schedule))?.interval();
    if (!speedGain || (instantScore?.interval().high ?? null) === null) return { end: "undecided", points };
    points.push({ ...step, speedGain });
    // A score that waiting has made undefined is not known to be within the margin.
    if ((speedGain.high ?? Number.POSITIVE_INFINITY) > definition.margin)
      return { end: "found", lastWithin, points };
    lastWithin = step;
  }
  return { end: "beyond-range", lastWithin, points };
}

/** Scans fixed latencies tick by tick. One tick is always within the budget, since it is no waiting. */
export async function findBudget(
  session: Session,
  experiment: Experiment,
  arm: Arm,
  rows: readonly EpisodeRow[],
  maxTicks: number,
): Promise<Budget> {
  const [oneTick, ...steps] = Array.from({ length: maxTicks }, (_, index) => {
    const latencyMs = (index + 1) * experiment.facts.tickMs;
    return { schedule: `fixed:${latencyMs}ms`, latencyMs, ticks: index + 1 };
  });
  const { end, lastWithin = oneTick, points } = await scanUpward(session, experiment, arm, rows, steps);
  const { latencyMs = null, ticks = null } = end === "undecided" ? {} : lastWithin;
  return { latencyMs, ticks, end, scan: points };
}

/** Scans scaled copies of a log, from one so fast that nothing waits down to the log as it is. Undefined without a log. */
export async function findSpeedUp(
  session: Session,
  experiment: Experiment,
  arm: Arm,
  rows: readonly EpisodeRow[],
  schedule: string,
): Promise<SpeedUp | undefined> {
  const spec = parseScheduleSpec(schedule);
  if (spec.kind !== "latency") return undefined;
  // A cap or a time-out hides how slow the requests behind it are, and scaling does not shorten it.
  const log = summarizeLog(withSettings(schedule, { cap: "1e12s", timeout: "1e12s" }));
  if (!log) return undefined;
  const longestWaitMs = log.maxMs * (log.successful < log.samples ? 2 : 1);
  const steps = [{ schedule, speedUp: 1 }];
  for (let step = 1; steps[0].speedUp * experiment.facts.tickMs < longestWaitMs; step++) {
    const speedUp = Number(`${SPEED_UP_STEPS[step % 10]}e${Math.floor(step / 10) - 2}`);
    steps.unshift({ schedule: withSettings(schedule, { scale: scaleOf(spec) / speedUp }), speedUp });
  }
  const { end, lastWithin, points } = await scanUpward(session, experiment, arm, rows, steps);
  return { schedule, speedUp: lastWithin?.speedUp ?? null, end, scan: points };
}
