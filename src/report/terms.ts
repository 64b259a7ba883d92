// The words that a newcomer meets first, in a sentence each.

import { kindOf, parseSchedule } from "../schedules/schedules.js";
import type { View } from "./view.js";

/** What a schedule does, unless its name is a table's own. */
function wordsOf(text: string): string | undefined {
  try {
    const spec = parseSchedule(text);
    return `${kindOf(spec).words(spec.values)}${spec.isConverted ? ", with no lag" : ""}`;
  } catch {
    return undefined;
  }
}

const TERMS: readonly (readonly [pattern: RegExp, term: string, meaning: string])[] = [
  [/teacher/i, "teacher", "a reference policy that yours is compared with, under the same delays."],
  [/\btick/i, "tick", "one step of the environment."],
  [
    /zero.latency/i,
    "zero latency",
    "every answer arrives within a tick, while the environment keeps running.",
  ],
  [/\bpaused\b/, "paused", "the environment waits for every answer, as in a usual evaluation loop."],
  [
    /\blag\b/,
    "lag",
    "the ticks between an answer's arrival and its effect, which a control loop adds even at zero latency.",
  ],
  [/margin/i, "margin", "the largest loss that you accept."],
  [/\bpp\b/, "pp", "percentage points."],
  [/\d, -?\d[\d.]*\]/, "[a, b]", "a 95% confidence interval."],
];

/** The view's own terms, its schedules, and the usual terms that this text uses. */
export function termsOf(
  { terms = [], schedules = [] }: View,
  text: string,
): (readonly [term: string, meaning: string])[] {
  return [
    ...terms,
    ...[...new Set(schedules)].flatMap((schedule) => {
      const words = wordsOf(schedule);
      return words ? [[schedule, `a schedule that ${words}.`] as const] : [];
    }),
    ...TERMS.flatMap(([pattern, term, meaning]) => (pattern.test(text) ? [[term, meaning] as const] : [])),
  ];
}

export function explainSchedule(text: string): string | undefined {
  const words = wordsOf(text);
  return words && `the schedule ${text} ${words}`;
}
