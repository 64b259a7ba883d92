// One entry for each kind of schedule. Nothing else lists them.

import { burstyGaps, constantGaps, cyclingGaps, independentGaps, singleSkipGaps } from "../emulator/gaps.js";
import { burstyHost, independentHost, type MarkovHost, periodicHost } from "../emulator/markov-host.js";
import { readRecordings, recordedGaps } from "../emulator/recording.js";
import { MAX_EPISODE_TICKS } from "../emulator/stepper.js";
import type { Timing } from "../emulator/timeline.js";
import { InputError } from "../io/input-error.js";
import { memoizedByFile } from "../io/memo.js";
import { parseNumber, parseShare, parseWhole } from "../io/quantities.js";
import { summarizeLog } from "./log-summary.js";
import {
  commonGap,
  LOG_SETTINGS,
  type LogRequestSettings,
  type RequestSettings,
  readRequestSettings,
  requestGaps,
  requestsOf,
  WHAT_IF_SETTINGS,
} from "./requests.js";
import { playedRequests } from "./slow-log.js";
import { type Clock, type ScheduleSpec, settingOf, type Written } from "./spec.js";

export interface ScheduleKind<Values = unknown> {
  /** How it is written, for help and messages. */
  readonly example: string;
  readonly settings?: readonly string[];
  /** Set where its gaps are waits for answers, which a paused world could be charged too. */
  readonly hasLatency?: boolean;
  /** What it does, as the rest of a sentence that begins with its name. */
  words(values: Values): string;
  read(written: Written): Values;
  timing(spec: ScheduleSpec<Values>, clock: Required<Pick<Clock, "tickMs" | "lag">>): Timing;
  /** The gap of every decision on every seed, if there is just one. */
  commonGap?(spec: ScheduleSpec<Values>, tickMs: number): number | undefined;
  /** The share of ticks that it skips in the long run, where that is stated. */
  share?(values: Values): number;
  /** What is written otherwise once its waits are shortened. */
  faster?(
    values: Values,
    shorten: (amount: number) => number,
  ): { value?: string; settings?: Record<string, string | number> };
  file?(values: Values): string;
  /** What a result that was played on it must say. */
  notes?(spec: ScheduleSpec<Values>): readonly string[];
  /** The same schedule as a Markov chain, which `bounds` can solve exactly. */
  markovHost?(spec: ScheduleSpec<Values>, clock: Clock): MarkovHost | undefined;
}

const MAX_RUN_TICKS = 100_000;
/** Closer to 1, drawing a single gap would take longer than any episode. */
const MAX_SHARE = 0.9999;

function readNothing({ kind, value, place }: Written): null {
  if (value) throw new InputError(`${kind} takes no value.`, place);
  return null;
}

function readShare({ value, place }: Written): number {
  const share = parseShare(value, place);
  if (share > MAX_SHARE)
    throw new InputError("the share must be under 100%, or no tick would be observed.", place);
  return share;
}

const paused: ScheduleKind<null> = {
  example: "paused",
  words: () => "pauses the environment for every answer",
  read: readNothing,
  timing: () => ({ gaps: constantGaps(1), lag: 0 }),
  commonGap: () => 1,
};

const none: ScheduleKind<null> = {
  example: "none",
  words: () => "delivers every answer within a tick",
  read: readNothing,
  timing: (_, { lag }) => ({ gaps: constantGaps(1), lag }),
  commonGap: () => 1,
  markovHost: () => periodicHost(1),
};

const iid: ScheduleKind<number> = {
  example: "iid:8%",
  words: () => "makes the policy miss that share of ticks, at random",
  read: readShare,
  timing: ({ values: share }, { lag }) => ({ gaps: independentGaps(share), lag, skipsTicks: true }),
  commonGap: ({ values: share }) => (share === 0 ? 1 : undefined),
  share: (share) => share,
  faster: (share, shorten) => ({ value: `${shorten(100 * share)}%` }),
  markovHost: ({ values: share }) => independentHost(share),
};

const bursty: ScheduleKind<{ share: number; runTicks: number }> = {
  example: "bursty:10%,run=3",
  words: ({ runTicks }) => `makes the policy miss that share of ticks, in runs of ${runTicks} on average`,
  settings: ["run"],
  read(written) {
    const share = readShare(written);
    const runTicks =
      settingOf(written, "run", (text, place) => parseNumber(text, place, 1, MAX_RUN_TICKS)) ?? 3;
    const most = runTicks / (runTicks + 1);
    if (share <= most + 1e-12) return { share, runTicks };
    throw new InputError(
      `runs of ${runTicks} can skip at most ${(100 * most).toFixed(1)}% of ticks. Raise run=.`,
      written.place,
    );
  },
  timing: ({ values }, { lag }) => ({
    gaps: burstyGaps(values.share, values.runTicks),
    lag,
    skipsTicks: true,
  }),
  commonGap: ({ values }) => (values.share === 0 ? 1 : undefined),
  share: ({ share }) => share,
  faster: ({ share }, shorten) => ({ value: `${shorten(100 * share)}%` }),
  markovHost: ({ values }) => burstyHost(values.share, values.runTicks),
};

const skip: ScheduleKind<number> = {
  example: "skip:1",
  words: () => "skips that one tick",
  read: ({ value, place }) => parseWhole(value, place, 1, MAX_EPISODE_TICKS),
  timing: ({ values: tick }, { lag }) => ({ gaps: singleSkipGaps(tick), lag, skipsTicks: true }),
};

/** The second reading of the paper's Hk: the loop is blocked for k ticks after each decision. */
const blocked: ScheduleKind<number> = {
  example: "blocked:2",
  words: () => "skips that many ticks after each decision",
  read: ({ value, place }) => parseWhole(value, place, 0, MAX_RUN_TICKS),
  timing: ({ values: ticks }, { lag }) => ({ gaps: constantGaps(ticks + 1), lag }),
  commonGap: ({ values: ticks }) => ticks + 1,
};

const fixed: ScheduleKind<RequestSettings> = {
  example: "fixed:60ms",
  words: () => "delays every answer by the same time",
  settings: WHAT_IF_SETTINGS,
  hasLatency: true,
  read: (written) => readRequestSettings(written, false),
  timing: (spec, { tickMs, lag }) => ({
    gaps: requestGaps(playedRequests(spec, tickMs), tickMs),
    lag,
    inflight: spec.values.inflight,
    overtakes: spec.values.overtakes,
  }),
  commonGap: (spec, tickMs) => commonGap(playedRequests(spec, tickMs), tickMs),
  faster: ({ source, scale, capMs, padMs }, shorten) => ({
    value: typeof source === "number" ? `${shorten(source)}ms` : undefined,
    settings: {
      ...(typeof source !== "number" && { scale: shorten(scale) }),
      ...(capMs !== undefined && { cap: `${shorten(capMs)}ms` }),
      ...(padMs !== undefined && { pad: `${shorten(padMs)}ms` }),
    },
  }),
  markovHost: (spec, { tickMs }) =>
    spec.values.inflight === 1 ? periodicHost(requestGaps(requestsOf(spec), tickMs)(0)()) : undefined,
};

const latency: ScheduleKind<LogRequestSettings> = {
  example: "latency:FILE",
  words: ({ isSlow }) =>
    `delays the answers by ${isSlow ? "a pessimistic resample of " : ""}the log's latencies`,
  settings: [...LOG_SETTINGS, ...WHAT_IF_SETTINGS],
  hasLatency: true,
  read: (written) => readRequestSettings(written, true) as LogRequestSettings,
  timing: fixed.timing,
  commonGap: fixed.commonGap,
  faster: fixed.faster,
  file: ({ source }) => source.path,
  notes: (spec) => [
    `${spec.values.source.path}: the intervals assume these latencies. They cover the variation between seeds, and not between runs of the server.`,
    ...summarizeLog(spec).warnings,
  ],
};

const loadRecorded = memoizedByFile((path) => {
  const warnings: string[] = [];
  const recordings = readRecordings(path, (warning) => warnings.push(warning));
  const [{ recording: first }] = recordings;
  const { inflight, overtakes } = "rules" in first ? first.rules : {};
  const gaps = cyclingGaps(recordings.map(({ recording }) => recordedGaps(recording)));
  return { timing: { gaps, inflight, overtakes }, warnings };
});

const recorded: ScheduleKind<string> = {
  example: "recorded:FILE",
  words: () => "repeats the gaps of live play",
  hasLatency: true,
  read({ value, place }) {
    if (!value) throw new InputError("name the file, as in recorded:live.jsonl.", place);
    return value;
  },
  timing: ({ values: path }, { lag }) => ({ ...loadRecorded(path).timing, lag }),
  file: (path) => path,
  notes: ({ values: path }) => loadRecorded(path).warnings,
};

export const SCHEDULE_KINDS: ReadonlyMap<string, ScheduleKind> = new Map(
  Object.entries({ paused, none, iid, bursty, skip, blocked, fixed, latency, recorded }),
);
