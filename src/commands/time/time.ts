import { z } from "zod";
import { gapTicks } from "../../emulator/gaps.js";
import { refuseHiddenQueues } from "../../experiment/chunks.js";
import { inspectInputs } from "../../experiment/inspect.js";
import { sceneOf, setupOf } from "../../experiment/loaded-arm.js";
import { experimentOptions, sceneOptions } from "../../experiment/options.js";
import { unusedPath, writeAtomically } from "../../io/files.js";
import { InputError, option, within } from "../../io/input-error.js";
import { parseSeeds } from "../../io/seeds.js";
import { formatPolicy, parsePolicy } from "../../loaders/arms.js";
import type { RunContext } from "../../run/context.js";
import { flag, parseOptions, textFlag, textOption, wholeFlag } from "../../run/options.js";
import { createPlan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { type LatencyFigures, latencyFigures } from "../../schedules/log-summary.js";
import { NO_WAITING_SCHEDULE } from "../../schedules/schedules.js";
import { type TimedCall, timeJob } from "./job.js";

const USUAL_LOG = "latency.csv";
const MAX_CALLS = 1_000_000;

export const timeOptions = z.strictObject({
  policy: flag("<policy>", "a bundled name, a model, a .py, .ts or .js file, or a URL", textOption),
  ...sceneOptions.pick({ scene: true, tick: true, idle: true, lag: true }).shape,
  seeds: flag(
    "<first..last>",
    "the seeds to play in turn, until the calls are made",
    experimentOptions.shape.seeds,
  ),
  calls: wholeFlag("<count>", "how many calls to time", 1, MAX_CALLS).default(200),
  warmUp: wholeFlag("<count>", "how many calls to make first, and leave out", 0, MAX_CALLS).default(10),
  out: textFlag(
    "<file>",
    "the log to write (default: latency.csv, or latency-2.csv and so on if that exists)",
  ),
});
export type TimeOptions = z.input<typeof timeOptions>;

export interface TimeResult extends Result, LatencyFigures {
  readonly scene: string;
  readonly policy: string;
  readonly tickMs: number;
  readonly calls: number;
  readonly warmUp: number;
  /** The share of calls that took longer than a tick. */
  readonly lateShare: number;
  /** How many actions the last chunk had, if the policy answers in chunks. */
  readonly chunkLength: number | null;
  /** The file that was written. */
  readonly log: string;
}

/** A failed call ends the run. The status says so to a reader of logs, which would otherwise doubt it. */
function formatLog(calls: readonly TimedCall[]): string {
  const lines = calls.map(({ latencyMs, seed, tick }) => `${latencyMs.toFixed(4)},ok,${seed},${tick}\n`);
  return `latency_ms,status,seed,tick\n${lines.join("")}`;
}

/** Measures a policy's own latency on the observations that it meets with no waiting, and writes it as a log. */
export async function time(options: TimeOptions, context: RunContext = {}): Promise<TimeResult> {
  const { out = context.out, ...checked } = parseOptions(timeOptions, options);
  const { calls, warmUp, policy: text, seeds: seedsText, ...scene } = checked;
  const policy = within(option("policy"), () => parsePolicy(text));
  if (policy.hold || policy.stale)
    throw new InputError("hold= and stale= change no call's latency. Leave them out.", option("policy"));
  const [seeds, rules] = [parseSeeds(seedsText), sceneOptions.parse(scene)];
  unusedPath(out, USUAL_LOG);
  // One thread, so that nothing of ours competes with the policy.
  return Session.open({ ...context, threads: 1, out: undefined, queue: undefined }, async (session) => {
    const { facts, paths } = await inspectInputs(session, {
      scene: sceneOf(rules),
      policies: [[policy, option("policy")]],
      schedules: [],
    });
    const setup = setupOf(rules, facts.tickMs);
    await session.begin(createPlan("time", checked, paths));
    await refuseHiddenQueues(session, setup, seeds.first, [policy]);
    const input = { setup, policy, schedule: NO_WAITING_SCHEDULE, seeds, calls: warmUp + calls };
    const { calls: made, chunkLength } = await session.runAfresh(timeJob, input);
    const timed = made.slice(warmUp);
    const latenciesMs = Float64Array.from(timed, ({ latencyMs }) => Number(latencyMs.toFixed(4))).sort();
    const log = unusedPath(out, USUAL_LOG);
    writeAtomically(log, formatLog(timed));
    return {
      scene: checked.scene,
      policy: formatPolicy(policy).replace(/^object:/, ""),
      tickMs: facts.tickMs,
      calls,
      warmUp,
      ...latencyFigures(latenciesMs),
      lateShare: latenciesMs.filter((latencyMs) => gapTicks(latencyMs, facts.tickMs) > 1).length / calls,
      chunkLength,
      log,
    };
  });
}
