// Work that was stored before format version 3 goes on under the options that were the defaults then.

import { isLog } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import type { Plan } from "./result.js";

/** Results, journals and freeze records have today's rules of timing from this version on. */
export const TIMING_VERSION = 3;

export const STORED_DEFAULTS = { onSkip: "repeat", chunkAlign: "elapsed" } as const;

/**
 * Allows overtaking, which was the default then. The text stays, since rows and hypotheses refer to the schedule by it.
 */
export function storedSchedule(spec: ScheduleSpec): ScheduleSpec {
  const overtakes = isLog(spec) && spec.values.inflight > 1;
  return overtakes ? { ...spec, values: { ...spec.values, overtakes } } : spec;
}

/** A policy's schedule comes last in its text, so a setting can be added to either in the same way. */
function withOvertaking(text: unknown): unknown {
  if (Array.isArray(text)) return text.map(withOvertaking);
  const overlaps = typeof text === "string" && /,\s*inflight\s*=(?!\s*1\s*(,|$))/i.test(text);
  return overlaps && !/(^|@)\s*(fixed:|converted:\s*[\d.]+\s*\w+\s*,)|overtake\s*=/i.test(text)
    ? `${text},overtake=1`
    : text;
}

/** Makes the old defaults explicit in a stored plan's options. Only commands with timing options are affected. */
export function storedOptions(options: Plan["options"]): Plan["options"] {
  if (!("observationDelay" in options)) return options;
  const { onSkip = STORED_DEFAULTS.onSkip, chunkAlign = STORED_DEFAULTS.chunkAlign } = options;
  const texts = ["policy", "schedule"].flatMap((key) =>
    key in options ? [[key, withOvertaking(options[key])]] : [],
  );
  return { ...options, onSkip, chunkAlign, ...Object.fromEntries(texts) };
}

/**
 * A job's JSON as a stored journal knows it. A journal holds only hashes of its jobs, so each change to a job's name or
 * input is undone here.
 */
export function asStoredJob(json: string): string {
  return json
    .replace('{"kind":"preflight"', '{"kind":"rehearse"')
    .replaceAll(",overtake=1", "")
    .replace(',"period":"tick"', "")
    .replace(/,"counts":\[.*?\]/, "");
}

/** Version 1 restarted chunks and dropped probabilities under `hold=` and `stale=`, so such jobs are done again. */
export function wasWrongIn(version: number, json: string): boolean {
  return version === 1 && /"(hold|stale)":\d/.test(json);
}
