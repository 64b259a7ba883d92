// The conveyor's options, and how they are read.

import { isAbsolute, join } from "node:path";
import { z } from "zod";
import { LINES, type Line, lineSchema } from "../../conveyor/line.js";
import type { Given } from "../../experiment/inspect-job.js";
import { experimentOptions, metricOptions } from "../../experiment/options.js";
import { codedError, InputError, option, type Where, within } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";
import { readYaml } from "../../io/yaml.js";
import { type Arm, needsEmulator, parseArms } from "../../loaders/arms.js";
import { isName } from "../../loaders/bundled.js";
import { flag, listFlag, textFlag, wholeFlag } from "../../run/options.js";
import {
  isLog,
  isPath,
  isScheduleText,
  parseSchedule,
  parseScheduleOrLog,
} from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import { TEACHER } from "../../stats/rows.js";

/** What a part's line is, and how it runs. A study has these under its key `conveyor`. */
export const lineOptions = z.strictObject({
  jitter: textFlag("<time>", "50ms makes each delay uniform within ±50 ms").default("0ms"),
  roundTrip: textFlag("<time>", "what a model, file or URL takes before the delay").default("3.7ms"),
  line: textFlag("<line>", "A, B or a YAML file").default("A"),
  belt: flag(
    "<mode>",
    "running, or waiting for each answer",
    z.enum(["running", "waiting"]).default("running"),
  ),
  servers: wholeFlag("<count>", "requests queue for this many servers (default: no queue)", 1, 1000),
  parts: wholeFlag("<count>", "parts in each episode", 1, 100_000_000).default(500),
});

export const conveyorOptions = z.strictObject({
  policy: listFlag(
    "<policy...>",
    "[LABEL=]POLICY: a bundled name such as sentence-teacher, a model, a .py, .ts or .js file, or a URL",
  ).default([TEACHER, "original", "untrained", "random"]),
  delay: listFlag(
    "<time...>",
    "added to every answer: a time such as 380ms, a comma list, or latency:FILE",
  ).default(["0,200ms,340ms,360ms,370ms,380ms,400ms,600ms"]),
  ...lineOptions.shape,
  seeds: experimentOptions.shape.seeds.default("950000..950009"),
  margin: flag(
    "<loss>",
    "the largest cost per part that does not matter (default: one escape's in 1,000 parts)",
    metricOptions.shape.margin,
  ),
  unit: metricOptions.shape.unit,
});
export type ConveyorOptions = z.input<typeof conveyorOptions>;

/** A delay that is added to every answer. */
export interface Delay {
  /** Its text is such as `380ms` or `latency:FILE`. */
  readonly delay: ScheduleSpec;
  /** Null for a latency log. */
  readonly delayMs: number | null;
}

const MAX_DELAY_MS = 86_400_000;
const MAX_DELAYS = 1000;
/** Starts as a time does, so its point is not that of a path. */
const TIMES = /^\s*-?[\d.]*\d\.?\s*([nuµm]?s)?\s*(,|$)/i;
/** The bundled rules. They answer at once, where every other policy makes a round trip. */
const SCRIPTED = ["teacher", "sentence-teacher", "random", "idle"];

/** `A`, `B` or a YAML file. */
export function resolveLine(source: string, folder = "."): Line {
  const name = source.toUpperCase();
  if (name === "A" || name === "B") return LINES[name];
  if (isName(source))
    throw new InputError(`expected A, B or a YAML file's path, but found "${source}".`, option("line"));
  return readYaml(isAbsolute(source) ? source : join(folder, source), lineSchema);
}

export function parseDelayMs(text: string, where: Where): number {
  const delayMs = parseDurationMs(text, where);
  if (delayMs > MAX_DELAY_MS) throw codedError("over-limit", `${text} is over the limit of one day.`, where);
  return delayMs;
}

function parseDelay(text: string, folder: string, where: Where): Delay[] {
  const isLogText = !TIMES.test(text) && (isScheduleText(text) || isPath(text, folder));
  const log = isLogText && within(where, () => parseScheduleOrLog(text, folder));
  if (log && isLog(log) && !log.isConverted) {
    if (log.values.inflight > 1)
      throw new InputError(
        "every part's request goes out at once, so inflight= does not apply. Use --servers.",
        where,
      );
    if (log.values.isSlow) throw new InputError("slow= is for a scene with ticks.", where);
    return [{ delay: log, delayMs: null }];
  }
  return text.split(",").map((time) => {
    // Rounded, so that 1.001s is 1001 ms and not a hair less.
    const delayMs = Number(parseDelayMs(time, where).toPrecision(12));
    return { delay: { ...parseSchedule(`fixed:${delayMs}ms`), text: `${delayMs}ms` }, delayMs };
  });
}

/** Reads times, comma lists of times, and logs as `latency:FILE` or a path, and leaves out repeats. */
export function parseDelays(texts: readonly string[], folder = "."): Given<Delay>[] {
  const delays = texts.flatMap((text, item) => {
    const where = { option: "delay", item };
    return parseDelay(text, folder, where).map((delay) => [delay, where] as const);
  });
  if (delays.length > MAX_DELAYS) throw new InputError(`give at most ${MAX_DELAYS} delays.`, option("delay"));
  return [...new Map(delays.map((entry) => [entry[0].delay.text, entry])).values()];
}

/** Reads each `[LABEL=]POLICY`, and refuses the settings that need a held action. */
export function parseConveyorArms(texts: readonly string[], folder = "."): Arm[] {
  const arms = parseArms(texts, folder);
  for (const { label, policies, schedule } of arms) {
    if (schedule === undefined && !policies.some(needsEmulator)) continue;
    throw new InputError(
      `each part gets an answer of its own, so clients, hold=, stale= and @SCHEDULE do not apply to ${label}. Use --delay.`,
      { option: "policy", item: label },
    );
  }
  return arms;
}

export function isInstant({ policies }: Arm): boolean {
  return policies.every(({ source }) => SCRIPTED.includes(source));
}
