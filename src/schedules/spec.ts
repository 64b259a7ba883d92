// A schedule as the user wrote it, and as jobs carry it.

import type { Scene } from "../engine/scene.js";
import { InputError } from "../io/input-error.js";

/** `KIND[:VALUE][,KEY=VALUE…]`, cut into its parts. */
export interface Written {
  /** For messages. */
  readonly place: string;
  readonly kind: string;
  readonly value: string;
  readonly settings: ReadonlyMap<string, string>;
}

/** A schedule that has been read and checked. It is JSON. */
export interface ScheduleSpec<Values = unknown> {
  /** Its name in results: its label, or else the spec as it was written. */
  readonly text: string;
  /** With a label, the spec after it. */
  readonly labelled?: string;
  /** Its entry in `SCHEDULE_KINDS`. */
  readonly kind: string;
  /** What that entry read from the text. */
  readonly values: Values;
  /** The same gaps in a world that waits: `converted:`. */
  readonly isConverted?: boolean;
}

/** What a schedule needs to know of its scene. */
export type Clock = Pick<Scene, "tickMs" | "lag" | "periodMs">;

export function isScheduleSpec(value: unknown): value is ScheduleSpec {
  return typeof value === "object" && value !== null && "kind" in value && "values" in value;
}

export function placeOf(text: string): string {
  return `Schedule "${text}"`;
}

export function cutSchedule(text: string, place = placeOf(text)): Written {
  // A comma starts a setting only before "key=", since a file's name may hold one too.
  const [head, ...pairs] = text.split(/,\s*(?=[a-z]+\s*=)/i);
  const [word, ...value] = head.split(":");
  const settings = new Map<string, string>();
  for (const pair of pairs) {
    const key = pair.slice(0, pair.indexOf("=")).trim().toLowerCase();
    if (settings.has(key)) throw new InputError(`${key}= is given twice.`, place);
    settings.set(key, pair.slice(pair.indexOf("=") + 1).trim());
  }
  return { place, kind: word.trim().toLowerCase(), value: value.join(":").trim(), settings };
}

/** A setting as `parse` reads it, if it is given. */
export function settingOf<Value>(
  { place, settings }: Written,
  key: string,
  parse: (text: string, place: string) => Value,
): Value | undefined {
  const text = settings.get(key);
  return text === undefined ? undefined : parse(text, `${place}, ${key}`);
}
