import {
  burstyGaps,
  constantGaps,
  cyclingGaps,
  type GapSource,
  gapTicks,
  independentGaps,
  latencyGaps,
  singleSkipGaps,
} from "../emulator/gaps.js";
import { readRecordings, recordedGaps } from "../emulator/recording.js";
import { MAX_EPISODE_TICKS } from "../emulator/stepper.js";
import { createSchedule, type Schedule, type Timing } from "../emulator/timeline.js";
import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { parseNumber, parseShare, parseWhole } from "../io/quantities.js";
import { NO_WAITING, PAUSED } from "../stats/rows.js";
import { replayRequests, requestsOf } from "./latencies.js";
import { latencyNotes } from "./latency-summary.js";
import { memoizedByFile } from "./memo.js";
import { allowSettings, parseScheduleSpec, type ScheduleSpec, unconverted } from "./schedule-spec.js";

/** What a schedule needs to know of its scene. */
export type Clock = Pick<Scene, "tickMs" | "lag">;

const MAX_INFLIGHT = 1000;
const MAX_RUN_TICKS = 100_000;
/** Closer to 1, drawing a single gap would take longer than any episode. */
const MAX_SHARE = 0.9999;

export function statedShare({ value, place }: ScheduleSpec): number {
  const share = parseShare(value, place);
  if (share > MAX_SHARE)
    throw new InputError(`${place}: the share must be under 100%, or no tick would be observed.`);
  return share;
}

export function meanRunTicks({ settings, place }: ScheduleSpec): number {
  return parseNumber(settings.get("run") ?? "3", `${place}, run`, 1, MAX_RUN_TICKS);
}

function bursts(spec: ScheduleSpec): GapSource {
  const share = statedShare(spec);
  const run = meanRunTicks(spec);
  const most = run / (run + 1);
  if (share > most + 1e-12) {
    throw new InputError(
      `${spec.place}: runs of ${run} can skip at most ${(100 * most).toFixed(1)}% of ticks. Raise run=.`,
    );
  }
  return burstyGaps(share, run);
}

function inflight({ settings, place }: ScheduleSpec): number {
  return parseWhole(settings.get("inflight") ?? "1", `${place}, inflight`, 1, MAX_INFLIGHT);
}

const loadRecorded = memoizedByFile((path) => {
  const warnings: string[] = [];
  const recordings = readRecordings(path, (warning) => warnings.push(warning));
  return { gaps: cyclingGaps(recordings.map(({ recording }) => recordedGaps(recording))), warnings };
});

/** The gaps and lag that a spec such as `bursty:10%,run=3` stands for. */
export function resolveTiming(text: string, clock: Clock): Timing {
  const spec = parseScheduleSpec(text);
  const { tickMs, lag } = clock;
  switch (spec.kind) {
    case "paused":
    case "none":
      allowSettings(spec, []);
      if (spec.value) throw new InputError(`${spec.place}: ${spec.kind} takes no value.`);
      return { gaps: constantGaps(1), lag: spec.kind === "paused" ? 0 : lag };
    case "converted":
      return { ...resolveTiming(unconverted(text), clock), lag: 0 };
    case "iid":
      allowSettings(spec, []);
      return { gaps: independentGaps(statedShare(spec)), lag };
    case "bursty":
      allowSettings(spec, ["run"]);
      return { gaps: bursts(spec), lag };
    case "fixed":
    case "latency":
      return {
        gaps: latencyGaps(replayRequests(requestsOf(spec, ["inflight"])), tickMs),
        lag,
        inflight: inflight(spec),
      };
    case "skip":
      allowSettings(spec, []);
      return { gaps: singleSkipGaps(parseWhole(spec.value, spec.place, 1, MAX_EPISODE_TICKS)), lag };
    case "recorded":
      allowSettings(spec, []);
      if (!spec.value) throw new InputError(`${spec.place}: name the file, as in recorded:live.jsonl.`);
      return { gaps: loadRecorded(spec.value).gaps, lag };
    default:
      throw new InputError(
        `${spec.place} is unknown. There are paused, none, converted:60ms, iid:8%, bursty:10%, ` +
          "fixed:60ms, skip:1, latency:FILE and recorded:FILE.",
      );
  }
}

/** The schedule that a spec such as `iid:8%` stands for on a scene's clock. */
export function resolveSchedule(text: string, clock: Clock, observationDelay = 0): Schedule {
  return createSchedule({ ...resolveTiming(text, clock), observationDelay });
}

/** The gap of every decision on every seed, if there is just one. */
function constantGapOf(spec: ScheduleSpec, tickMs: number): number | undefined {
  if (spec.kind === "paused" || spec.kind === "none") return 1;
  if (spec.kind === "iid" || spec.kind === "bursty") return statedShare(spec) === 0 ? 1 : undefined;
  if (spec.kind !== "fixed" && spec.kind !== "latency") return undefined;
  const { count, successful, resampled, latencyMs, failed } = requestsOf(spec, ["inflight"]);
  if (resampled && successful < count) return undefined;
  const gaps = new Set<number>();
  // Twice round, since failed requests at the end of a log add to the wait for its first answer.
  for (let request = 0, waitedMs = 0; request < 2 * count && gaps.size < 2; request++) {
    const index = request % count;
    waitedMs += latencyMs(index);
    if (failed(index)) continue;
    gaps.add(gapTicks(waitedMs, tickMs)).add(gapTicks(latencyMs(index), tickMs));
    waitedMs = 0;
  }
  return gaps.size === 1 ? [...gaps][0] : undefined;
}

/** Equal for schedules that give every seed the same timeline. It is `none` or `paused` where it is theirs. */
export function timelineOf(text: string, clock: Clock): string {
  const { lag, inflight = 1 } = resolveTiming(text, clock);
  const gaps = unconverted(text);
  const gap = constantGapOf(parseScheduleSpec(gaps), clock.tickMs);
  if (gap === 1) return lag === clock.lag ? NO_WAITING : PAUSED;
  return JSON.stringify([gap ?? gaps, lag, inflight]);
}

/** What a result that was played on this schedule must say about the file behind it. */
export function scheduleNotes(text: string): string[] {
  const { kind, value } = parseScheduleSpec(unconverted(text));
  return kind === "recorded" ? loadRecorded(value).warnings : latencyNotes(text);
}
