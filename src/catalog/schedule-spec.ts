import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../io/input-error.js";
import { PAUSED } from "../stats/rows.js";

/** `KIND[:VALUE][,KEY=VALUE…]`, cut into its parts. */
export interface ScheduleSpec {
  /** For messages. */
  readonly place: string;
  readonly kind: string;
  readonly value: string;
  readonly settings: ReadonlyMap<string, string>;
}

export const DEFAULT_SCHEDULE = "iid:8%";

/** The kinds whose gaps come from a file. */
const FROM_FILE = ["latency", "recorded"];
const KINDS = ["paused", "none", "converted", "iid", "bursty", "fixed", "skip", ...FROM_FILE];

export function parseScheduleSpec(text: string): ScheduleSpec {
  const place = `Schedule "${text}"`;
  // A comma starts a setting only before "key=", since a file's name may hold one too.
  const [head, ...pairs] = text.split(/,\s*(?=[a-z]+\s*=)/i);
  const [word, ...value] = head.split(":");
  const kind = word.trim().toLowerCase();
  const settings = new Map<string, string>();
  for (const pair of pairs) {
    const key = pair.slice(0, pair.indexOf("=")).trim().toLowerCase();
    if (settings.has(key)) throw new InputError(`${place}: ${key}= is given twice.`);
    settings.set(key, pair.slice(pair.indexOf("=") + 1).trim());
  }
  return { place, kind, value: value.join(":").trim(), settings };
}

/** Whether the text begins as a spec does. */
export function isScheduleSpec(text: string): boolean {
  return KINDS.includes(text.split(/[:,]/)[0].trim().toLowerCase());
}

/** A spec as it is, or `latency:PATH` for a bare path. */
export function withKind(text: string, folder = "."): string {
  const isPath =
    !isScheduleSpec(text) && (/^[^:]*[./\\]/.test(text) || existsSync(resolve(folder, text.split(",")[0])));
  return isPath ? `latency:${text}` : text;
}

/** A spec's text with some settings added or replaced. */
export function withSettings(text: string, changes: Readonly<Record<string, string | number>>): string {
  const { kind, value, settings } = parseScheduleSpec(text);
  const pairs = Object.entries({ ...Object.fromEntries(settings), ...changes });
  return [`${kind}:${value}`, ...pairs.map((pair) => pair.join("="))].join(",");
}

/** Refuses a setting that the spec's kind does not have. */
export function allowSettings({ place, kind, settings }: ScheduleSpec, allowed: readonly string[]): void {
  const unknown = [...settings.keys()].find((key) => !allowed.includes(key));
  if (unknown === undefined) return;
  const known =
    allowed.length > 0 ? `It takes ${allowed.map((key) => `${key}=`).join(", ")}.` : "It takes none.";
  throw new InputError(`${place}: ${kind} has no setting ${unknown}=. ${known}`);
}

/** The schedule whose gaps a spec takes: `fixed:60ms` for `converted:60ms`, the log for a log's, and otherwise itself. */
export function unconverted(text: string): string {
  if (parseScheduleSpec(text).kind !== "converted") return text;
  const rest = text.slice(text.indexOf(":") + 1);
  return FROM_FILE.includes(rest.split(":")[0].trim().toLowerCase()) ? rest : `fixed:${rest}`;
}

/** The tick conversion of a schedule. Where the host skips ticks and no latency is stated, it is paused play. */
export function conversionOf(text: string): string {
  const { kind } = parseScheduleSpec(text);
  if (kind === "converted") return text;
  if (kind === "fixed") return `converted:${text.slice(text.indexOf(":") + 1)}`;
  return FROM_FILE.includes(kind) ? `converted:${text}` : PAUSED;
}

/** The file that a schedule reads, if any. */
export function scheduleFile(text: string): string | undefined {
  const { kind, value } = parseScheduleSpec(unconverted(text));
  return FROM_FILE.includes(kind) ? value : undefined;
}
