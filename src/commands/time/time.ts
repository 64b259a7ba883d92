import { z } from "zod";
import { gapTicks } from "../../emulator/gaps.js";
import { refuseHiddenQueues } from "../../experiment/chunks.js";
import { inspectSetup } from "../../experiment/inspect.js";
import { experimentOptions, sceneOptions } from "../../experiment/options.js";
import { unusedPath, writeAtomically } from "../../io/files.js";
import { InputError, option, within } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { parseSeeds } from "../../io/seeds.js";
import { formatPolicy, parsePolicy } from "../../loaders/arms.js";
import { milliseconds, plural } from "../../report/numbers.js";
import { present } from "../../report/view.js";
import { parseTimeoutMs, type RunContext } from "../../run/context.js";
import { flag, parseOptions, textFlag, textOption, wholeFlag } from "../../run/options.js";
import { createPlan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { type LatencyFigures, latencyFigures } from "../../schedules/log-summary.js";
import { OWN_HEADER } from "../../schedules/logs/log.js";
import { NO_WAITING_SCHEDULE } from "../../schedules/schedules.js";
import { type TimedCall, timeJob } from "./job.js";

const USUAL_LOG = "latency.csv";
const USUAL_CALLS = 2000;
const USUAL_DURATION = "120s";
const LONG_WAIT_MS = 10_000;
const MAX_CALLS = 1_000_000;

export const timeOptions = z.strictObject({
  policy: flag("<policy>", "a bundled name, a model, a .py, .ts or .js file, or a URL", textOption),
  ...sceneOptions.pick({
    scene: true,
    tick: true,
    idle: true,
    lag: true,
    period: true,
    maxTicks: true,
    onSkip: true,
  }).shape,
  seeds: flag(
    "<first..last>",
    "the seeds to play in turn, until the calls are made",
    experimentOptions.shape.seeds,
  ),
  calls: wholeFlag(
    "<count>",
    `time whole episodes until they have this many calls (default: ${USUAL_CALLS})`,
    1,
    MAX_CALLS,
  ),
  duration: textFlag(
    "<time>",
    `stop after this long, even within an episode (default: ${USUAL_DURATION}, unless --calls is given)`,
  ),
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
  /** How many were timed, and how many whole episodes they hold. */
  readonly calls: number;
  readonly episodes: number;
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
  return `${OWN_HEADER}\n${lines.join("")}`;
}

/** Measures a policy's own latency on the observations that it meets with no waiting, and writes it as a log. */
export async function time(options: TimeOptions, context: RunContext = {}): Promise<TimeResult> {
  const { out = context.out, ...checked } = parseOptions(timeOptions, options);
  const {
    calls,
    duration = calls ? undefined : USUAL_DURATION,
    warmUp,
    policy: text,
    seeds: seedsText,
    ...scene
  } = checked;
  const limitMs = duration === undefined ? undefined : parseTimeoutMs(duration, option("duration"));
  const policy = within(option("policy"), () => parsePolicy(text));
  if (policy.hold || policy.stale)
    throw new InputError("hold= and stale= change no call's latency. Leave them out.", option("policy"));
  const [seeds, rules] = [parseSeeds(seedsText), sceneOptions.parse(scene)];
  unusedPath(out, USUAL_LOG);
  // One thread, so that nothing of ours competes with the policy.
  return Session.open({ ...context, threads: 1, out: undefined, queue: undefined }, async (session) => {
    const {
      facts,
      paths,
      setup: stated,
    } = await inspectSetup(session, rules, {
      policies: [[policy, option("policy")]],
      schedules: [],
    });
    // Nothing is scored, so it hardly matters how the robot waits.
    const setup = { ...stated, needsOnSkip: undefined };
    await session.begin(createPlan("time", checked, paths));
    await refuseHiddenQueues(session, setup, seeds.first, [policy]);
    const input = {
      setup,
      policy,
      schedule: NO_WAITING_SCHEDULE,
      seeds,
      warmUp,
      calls: calls ?? USUAL_CALLS,
      limitMs,
    };
    const leastMs = Math.min(
      input.calls * (facts.periodMs ?? facts.tickMs),
      limitMs ?? Number.POSITIVE_INFINITY,
    );
    if (leastMs > LONG_WAIT_MS)
      context.onNotice?.(
        `Calls are paced as in a control loop, so this takes ${formatDuration(leastMs)} or more${limitMs ? `, and ${formatDuration(limitMs)} at most` : ""}.`,
      );
    const { calls: timed, episodes, chunkLength, oversleptMs } = await session.runAfresh(timeJob, input);
    const latenciesMs = Float64Array.from(timed, ({ latencyMs }) => Number(latencyMs.toFixed(4))).sort();
    const log = unusedPath(out, USUAL_LOG);
    writeAtomically(log, formatLog(timed));
    return {
      scene: checked.scene,
      policy: formatPolicy(policy).replace(/^object:/, ""),
      tickMs: facts.tickMs,
      calls: timed.length,
      episodes,
      warmUp,
      ...latencyFigures(latenciesMs),
      lateShare:
        latenciesMs.filter((latencyMs) => gapTicks(latencyMs, facts.tickMs) > 1).length / timed.length,
      chunkLength,
      log,
      warnings: present(
        episodes === 0 &&
          `No episode ended within ${duration}, so the log has only the start of one. Raise --duration if later calls may be slower.`,
        oversleptMs.length > 0 &&
          `Between calls, this host missed its tick ${plural(oversleptMs.length, "time")}, by up to ${milliseconds(oversleptMs.reduce((one, other) => Math.max(one, other)))}. ` +
            "That is not in the log, but a control loop here would meet it.",
      ),
    };
  });
}
