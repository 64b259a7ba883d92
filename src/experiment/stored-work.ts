// What an unfinished run or a frozen study from before format version 3 keeps, and what it cannot keep.

import { listOf, ONE_TICK } from "../io/quantities.js";
import type { Session } from "../run/session.js";
import { STORED_DEFAULTS } from "../run/stored-rules.js";
import { isLog, scheduleFile } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import type { SceneOptions } from "./options.js";

/** Applies the old defaults. A scene's `PERIOD` and `ON_SKIP` are ignored, since they had no meaning then. */
export function storedRules<Options extends SceneOptions>(options: Options): Options {
  const {
    onSkip = STORED_DEFAULTS.onSkip,
    chunkAlign = STORED_DEFAULTS.chunkAlign,
    period = ONE_TICK,
  } = options;
  return { ...options, onSkip, chunkAlign, period };
}

export interface Corrected {
  readonly schedules: readonly ScheduleSpec[];
  /** The schedules on which some request fails, by their text. */
  readonly failing: ReadonlySet<string>;
  /** Whether some policy reads its own last decisions. */
  readonly remembers: boolean;
  /** The scene and the policies that were played differently then. */
  readonly corrected: readonly string[];
}

/** Tells the session which stored episodes the corrected rules change, and returns the warnings about them. */
export function correctStoredWork(
  session: Session,
  { onSkip, chunkAlign }: SceneOptions,
  { schedules, failing, remembers, corrected }: Corrected,
): string[] {
  const overlapping = schedules.filter((spec) => /inflight/i.test(spec.text));
  const notes = [
    `This work was stored by an earlier version, so it keeps --on-skip ${onSkip} and --chunk-align ${chunkAlign}` +
      `${overlapping.some(isLog) ? ", and overtake=1 for requests in flight" : ""}.`,
  ];
  for (const spec of schedules.filter(({ text }) => failing.has(text))) {
    const path = JSON.stringify(scheduleFile(spec)).slice(1, -1);
    session.correct((json) => json.includes(path));
    notes.push(
      `On ${spec.text}, its figures differ from that version's: the request after a failed one now observes afresh, and no option restores the old rule.`,
    );
  }
  // cure adds requests in flight of its own.
  if (remembers && (overlapping.length > 0 || session.isStoredWork))
    session.correct((json) => /inflight/i.test(json));
  if (remembers && overlapping.length > 0) {
    notes.push(
      "With requests in flight, its figures differ from that version's: a policy's last decisions now hold only answers that have arrived, and no option restores the old rule.",
    );
  }
  if (corrected.length > 0) {
    session.correctAll();
    notes.push(
      `That version did not play ${listOf(new Set(corrected))} as its own library does, so every episode is played afresh, the figures differ, and no option restores the old rule.`,
    );
  }
  return session.isStoredWork ? notes : [];
}
