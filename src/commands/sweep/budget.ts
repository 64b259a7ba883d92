import type { TrialRunner } from "../../experiment/runner.js";
import { type CostOf, type Scan, scan, slowestSafeOnSlowLog, waitingCosts } from "../../experiment/scan.js";
import { trialsOf } from "../../experiment/trial.js";
import type { Arm } from "../../loaders/arms.js";
import { summarizeLog } from "../../schedules/log-summary.js";
import type { LogRequestSettings } from "../../schedules/requests.js";
import { NO_WAITING_SCHEDULE, parseSchedule, withSettings } from "../../schedules/schedules.js";
import { STALL_FACTOR } from "../../schedules/slow-log.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import type { Interval } from "../../stats/interval.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import type { SlowLogCheck } from "../../stats/split-types.js";

/**
 * How a scan ended. `found`: a step surely costs more than the margin. `beyond-range`: every step surely costs less.
 * `unsettled`: some step may cost more, but none surely does. `undecided`: there is no margin, or no interval.
 */
export type ScanEnd = "found" | "beyond-range" | "unsettled" | "undecided";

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

/** Scans until a step surely costs more than the margin. `rows` are those of the split. */
async function scanUpward<Step extends { readonly spec: ScheduleSpec }>(
  runner: TrialRunner,
  arm: Arm,
  rows: readonly EpisodeRow[],
  steps: readonly Step[],
): Promise<Scan<Step> & { readonly end: ScanEnd; readonly tooSlow?: Step; readonly costOf: CostOf }> {
  const [{ definition, unit }] = runner.suite;
  const { margin } = definition;
  const instant = rows.filter((row) => row.arm === arm.label && row.schedule === NO_WAITING);
  const beside = rows.filter((row) => row.arm === arm.label || row.arm === TEACHER);
  const costOf = waitingCosts(runner, trialsOf(arm, [NO_WAITING_SCHEDULE]), beside);
  const instantScore = new Scores(instant, definition, unit, beside).of(arm.label, NO_WAITING);
  if (margin === undefined || Number.isNaN(instantScore?.bounds().high))
    return { end: "undecided", played: [], safe: [], costOf };
  const isTooSlow = ({ low }: Interval): boolean => low !== null && low > margin;
  const { played, safe } = await scan(steps, costOf, margin, isTooSlow);
  const tooSlow = played.find(({ cost }) => isTooSlow(cost));
  const end = tooSlow ? "found" : safe.length === steps.length ? "beyond-range" : "unsettled";
  return { end, played, safe, tooSlow, costOf };
}

/** The first round latency that takes this many ticks. At 35 Hz, 28.6 ms is the first to take 2. */
function shortestLatencyMs(ticks: number, tickMs: number): number {
  let stepsPerMs = 10;
  while (stepsPerMs * tickMs < 10) stepsPerMs *= 10;
  return (Math.floor((ticks - 1) * tickMs * stepsPerMs + 1e-6) + 1) / stepsPerMs;
}

/** Scans fixed latencies tick by tick. One tick is always within the budget, since it is no waiting. */
export async function findBudget(
  runner: TrialRunner,
  arm: Arm,
  rows: readonly EpisodeRow[],
  maxTicks: number,
): Promise<Budget> {
  const { tickMs } = runner.suite[0].facts;
  const [oneTick, ...steps] = Array.from({ length: maxTicks }, (_, index) => {
    const latencyMs = (index + 1) * tickMs;
    return { spec: parseSchedule(`fixed:${latencyMs}ms`), latencyMs, ticks: index + 1 };
  });
  const { end, safe, tooSlow, played } = await scanUpward(runner, arm, rows, steps);
  const { latencyMs = null, ticks = null } = end === "undecided" ? {} : (safe.at(-1) ?? oneTick);
  return {
    latencyMs,
    ticks,
    tooSlowFromMs: tooSlow ? shortestLatencyMs(tooSlow.ticks, tickMs) : null,
    tooSlowFromTicks: tooSlow?.ticks ?? null,
    end,
    scan: played.map(({ spec, cost, ...step }) => ({ schedule: spec.text, ...step, speedGain: cost })),
  };
}

/** Scans scaled copies of a log, from one so fast that not even its slow version waits down to the log as it is. */
export async function findSpeedUp(
  runner: TrialRunner,
  arm: Arm,
  rows: readonly EpisodeRow[],
  spec: ScheduleSpec<LogRequestSettings>,
): Promise<SpeedUp> {
  // A cap or a time-out hides how slow the requests behind it are, and scaling does not shorten it.
  const log = await runner.session.compute(() =>
    summarizeLog({ ...spec, values: { ...spec.values, capMs: undefined, timeoutMs: undefined } }),
  );
  const [{ facts }] = runner.suite;
  const { scale, padMs } = spec.values;
  const steps = [{ spec: spec as ScheduleSpec, speedUp: 1 }];
  for (let step = 1, speedUp = 1; speedUp * facts.tickMs < STALL_FACTOR * log.maxMs; step++) {
    speedUp = Number(`${SPEED_UP_STEPS[step % 10]}e${Math.floor(step / 10) - 2}`);
    const faster = { scale: scale / speedUp, ...(padMs && { pad: `${padMs / speedUp}ms` }) };
    steps.unshift({ spec: withSettings(spec, faster), speedUp });
  }
  const { end, safe, tooSlow, played, costOf } = await scanUpward(runner, arm, rows, steps);
  const held = await slowestSafeOnSlowLog(runner, safe, costOf);
  const holds = held === safe.at(-1);
  return {
    schedule: spec.text,
    speedUp: held?.speedUp ?? null,
    tooSlowAt: tooSlow?.speedUp ?? null,
    end: end === "beyond-range" && !holds ? "unsettled" : end,
    ...(safe.length > 0 && { slowLog: { requests: log.samples, holds } }),
    scan: played.map(({ spec, cost, ...step }) => ({ schedule: spec.text, ...step, speedGain: cost })),
  };
}
