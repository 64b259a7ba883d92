// From text to a schedule's spec, and what any spec amounts to.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { MarkovHost } from "../emulator/markov-host.js";
import { createSchedule, type Pacing, type Schedule, type Timing } from "../emulator/timeline.js";
import { lagOf, periodTicksOf } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";
import { NO_WAITING, PAUSED } from "../stats/rows.js";
import { SCHEDULE_KINDS, type ScheduleKind } from "./kinds.js";
import type { LogRequestSettings } from "./requests.js";
import { type Clock, cutSchedule, placeOf, type ScheduleSpec } from "./spec.js";

const CONVERTED = "converted";
export const DEFAULT_SCHEDULE = "iid:8%";
export const SCHEDULE_EXAMPLES = [
  ...[...SCHEDULE_KINDS.values()].map(({ example }) => example),
  `${CONVERTED}:60ms`,
].join(", ");

export const SOLVABLE_EXAMPLES = [...SCHEDULE_KINDS.values()]
  .flatMap(({ example, markovHost }) => (markovHost ? example : []))
  .join(", ");

export function kindOf({ kind }: ScheduleSpec): ScheduleKind {
  return SCHEDULE_KINDS.get(kind) as ScheduleKind;
}

const LABELLED = /^([\p{L}\d][\p{L}\d_.+ -]*)=(.+)$/u;

/** Whether the text begins as a spec does, perhaps after a label. */
export function isScheduleText(text: string): boolean {
  const word = text.replace(LABELLED, "$2").split(/[:,]/)[0].trim().toLowerCase();
  return word === CONVERTED || SCHEDULE_KINDS.has(word);
}

/** Reads a spec such as `bursty:10%,run=3`. It opens no file. */
export function parseSchedule(text: string): ScheduleSpec {
  let written = cutSchedule(text);
  const isConverted = written.kind === CONVERTED;
  if (isConverted) {
    const rest = text.slice(text.indexOf(":") + 1);
    const inner = cutSchedule(rest, written.place);
    written = SCHEDULE_KINDS.get(inner.kind)?.file ? inner : cutSchedule(`fixed:${rest}`, written.place);
  }
  const { kind, place, settings } = written;
  const entry = SCHEDULE_KINDS.get(kind);
  if (!entry) throw new InputError(`${place} is unknown. There are ${SCHEDULE_EXAMPLES}.`);
  const unknown = [...settings.keys()].find((key) => !entry.settings?.includes(key));
  if (unknown !== undefined) {
    const known = entry.settings?.map((key) => `${key}=`).join(", ") ?? "none";
    throw new InputError(`${kind} has no setting ${unknown}=. It takes ${known}.`, place);
  }
  return { text, kind, values: entry.read(written), ...(isConverted && { isConverted }) };
}

export function isPath(text: string, folder: string): boolean {
  return /^[^:]*[./\\]/.test(text) || existsSync(resolve(folder, text.split(",")[0]));
}

/** A spec, or a bare path, which stands for `latency:PATH`. Either may follow `LABEL=`. */
export function parseScheduleOrLog(text: string, folder = "."): ScheduleSpec {
  const [, label, rest] = LABELLED.exec(text) ?? [];
  // A path may hold "=" too.
  if (label !== undefined && !existsSync(resolve(folder, text.split(",")[0]))) {
    if (isScheduleText(label))
      throw new InputError(`the label "${label}" is a kind of schedule. Choose another.`, placeOf(text));
    const spec = parseScheduleOrLog(rest, folder);
    return { ...spec, text: label, labelled: spec.labelled ?? spec.text };
  }
  return parseSchedule(!isScheduleText(text) && isPath(text, folder) ? `latency:${text}` : text);
}

export const PAUSED_SCHEDULE = parseSchedule(PAUSED);
export const NO_WAITING_SCHEDULE = parseSchedule(NO_WAITING);

/** Without those that are written as an earlier one is. */
export function distinctSchedules(specs: readonly ScheduleSpec[]): ScheduleSpec[] {
  const byName = new Map(specs.map((spec) => [spec.text, spec]));
  const clash = specs.find(({ text, labelled }) => byName.get(text)?.labelled !== labelled);
  if (clash) throw new InputError(`The label "${clash.text}" stands for two schedules. Give each its own.`);
  return [...byName.values()];
}

export function isLog(spec: ScheduleSpec): spec is ScheduleSpec<LogRequestSettings> {
  return spec.kind === "latency";
}

/** The text that plays this schedule in a new run. Stored work has `overtake=1` without saying so in its text. */
export function fullText(spec: ScheduleSpec): string {
  const text = spec.labelled ?? spec.text;
  const isUnsaid = isLog(spec) && spec.values.overtakes && !cutSchedule(text).settings.has("overtake");
  return isUnsaid ? `${text},overtake=1` : text;
}

/** Another schedule, which is written as this one is but for these settings, and perhaps its value. */
export function withSettings(
  spec: ScheduleSpec,
  changed: Readonly<Record<string, number | string>>,
  value?: string,
): ScheduleSpec {
  const written = cutSchedule(fullText(spec));
  const pairs = Object.entries({ ...Object.fromEntries(written.settings), ...changed }).map((pair) =>
    pair.join("="),
  );
  return parseSchedule([`${written.kind}:${value ?? written.value}`, ...pairs].join(","));
}

/** A quotient that does not end is cut to four digits. Rounding it up could cost a whole tick. */
function shortQuotient(amount: number, factor: number): number {
  const text = (amount / factor).toExponential(11);
  return Number(/0e/.test(text) ? text : text.replace(/(?<=\.\d{3})\d+/, ""));
}

/** The same schedule with its latencies, or a host's skipped share, divided by a factor. Some kinds have none. */
export function spedUp(spec: ScheduleSpec, factor: number): ScheduleSpec | undefined {
  const { value, settings } =
    kindOf(spec).faster?.(spec.values, (amount) => shortQuotient(amount, factor)) ?? {};
  return value === undefined && !settings ? undefined : withSettings(spec, settings ?? {}, value);
}

/** The slow version of a log, on which a verdict that it is harmless must hold too. Other schedules have none. */
export function slowed(spec: ScheduleSpec): ScheduleSpec | undefined {
  return isLog(spec) && !spec.values.isSlow ? withSettings(spec, { slow: 1 }) : undefined;
}

/** The tick conversion of a schedule. Where the host skips ticks and no latency is stated, it is paused play. */
export function conversionOf(spec: ScheduleSpec): ScheduleSpec {
  const { text, isConverted } = spec;
  if (isConverted) return spec;
  if (!kindOf(spec).hasLatency) return PAUSED_SCHEDULE;
  return {
    ...spec,
    text: `${CONVERTED}:${kindOf(spec).file || spec.labelled ? text : text.slice(text.indexOf(":") + 1)}`,
    isConverted: true,
  };
}

export function scheduleFile(spec: ScheduleSpec): string | undefined {
  return kindOf(spec).file?.(spec.values);
}

export function scheduleNotes(spec: ScheduleSpec): readonly string[] {
  return kindOf(spec).notes?.(spec) ?? [];
}

export function timingOf(spec: ScheduleSpec, clock: Clock): Timing {
  const lag = spec.isConverted ? 0 : lagOf(clock);
  return { ...kindOf(spec).timing(spec, { tickMs: clock.tickMs, lag }), periodTicks: periodTicksOf(clock) };
}

/** The schedule that a spec such as `iid:8%` stands for on a scene's clock. */
export function resolveSchedule(
  spec: string | ScheduleSpec,
  clock: Clock,
  observationDelay = 0,
  client?: Pacing,
): Schedule {
  return createSchedule(
    {
      ...timingOf(typeof spec === "string" ? parseSchedule(spec) : spec, clock),
      observationDelay,
    },
    client,
  );
}

/** Equal for schedules that give every seed the same timeline. It is `none` or `paused` where it is theirs. */
export function timelineOf(spec: ScheduleSpec, clock: Clock): string {
  const { lag, inflight = 1 } = timingOf(spec, clock);
  const gap = kindOf(spec).commonGap?.(spec, clock.tickMs);
  if (gap === 1) return lag === lagOf(clock) ? NO_WAITING : PAUSED;
  return JSON.stringify([gap ?? [spec.kind, spec.values], lag, inflight]);
}

/** `paused` is left out, since it is `none` with a lag of 0. */
export function markovHostOf(spec: ScheduleSpec, clock: Clock): MarkovHost {
  const host = !spec.isConverted && kindOf(spec).markovHost?.(spec, clock);
  if (host) return host;
  throw new InputError(
    `${placeOf(spec.text)} cannot be solved exactly. Use ${SOLVABLE_EXAMPLES} with one request in flight. Paused play is none with --lag 0.`,
  );
}
