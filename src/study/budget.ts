import type { Arm } from "../catalog/arms.js";
import type { Interval } from "../stats/interval.js";
import { type EpisodeRow, NO_WAITING } from "../stats/rows.js";
import { Scores } from "../stats/scores.js";
import { cellsOf, playCells } from "./cells.js";
import type { Experiment } from "./experiment.js";
import type { Session } from "./session.js";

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

/**
 * Plays ever slower schedules until the upper bound of speedGain first passes the margin. It never bisects, since loss
 * does not rise steadily with latency. `rows` must hold the arm's episodes with no waiting.
 */
export async function scanUpward<Step extends { readonly schedule: string }>(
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
