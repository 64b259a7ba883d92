import { burstyGaps, constantGaps, type GapSource, gapTicks, independentGaps } from "../emulator/gaps.js";
import { createSchedule, type Schedule, type Timing } from "../emulator/timeline.js";
import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { parseDurationMs, parseNumber, parseShare, parseWhole } from "../io/quantities.js";
import { allowSettings, convertedFrom, parseScheduleSpec, type ScheduleSpec } from "./schedule-spec.js";

/** What a schedule needs to know of its scene. */
export type Clock = Pick<Scene, "tickMs" | "lag">;

const MAX_INFLIGHT = 1000;
const MAX_RUN_TICKS = 100_000;
/** Closer to 1, drawing a single gap would take longer than any episode. */
const MAX_SHARE = 0.9999;

function skippedShare({ value, place }: ScheduleSpec): number {
  const share = parseShare(value, place);
  if (share > MAX_SHARE)
    throw new InputError(`${place}: the share must be under 100%, or no tick would be observed.`);
  return share;
}

function bursts(spec: ScheduleSpec): GapSource {
  const share = skippedShare(spec);
  const run = parseNumber(spec.settings.get("run") ?? "3", `${spec.place}, run`, 1, MAX_RUN_TICKS);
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
      return { ...resolveTiming(convertedFrom(text), clock), lag: 0 };
    case "iid":
      allowSettings(spec, []);
      return { gaps: independentGaps(skippedShare(spec)), lag };
    case "bursty":
      allowSettings(spec, ["run"]);
      return { gaps: bursts(spec), lag };
    case "fixed":
      allowSettings(spec, ["inflight"]);
      return {
        gaps: constantGaps(gapTicks(parseDurationMs(spec.value, spec.place), tickMs)),
        lag,
        inflight: inflight(spec),
      };
    default:
      throw new InputError(
        `${spec.place} is unknown. There are paused, none, converted:60ms, iid:8%, bursty:10%, fixed:60ms, latency:FILE and recorded:FILE.`,
      );
  }
}

/** The schedule that a spec such as `iid:8%` stands for on a scene's clock. */
export function resolveSchedule(text: string, clock: Clock, observationDelay = 0): Schedule {
  return createSchedule({ ...resolveTiming(text, clock), observationDelay });
}
