import { InputError, type Where } from "../../io/input-error.js";
import { listNames } from "../../io/table/table.js";
import { conversionOf, parseSchedule } from "../../schedules/schedules.js";
import {
  distinctBy,
  type EpisodeRow,
  NO_WAITING,
  nameOfSide,
  PAUSED,
  SENTENCE_TEACHER,
  TEACHER,
} from "../../stats/rows.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import { foldLabel, type TableEpisode } from "./episode-table.js";

export type Field = "arm" | "schedule";

export function namesOf(episodes: readonly Pick<EpisodeRow, Field>[], field: Field): string[] {
  return [...distinctBy(episodes, (episode) => episode[field])];
}

function findName(names: readonly string[], wanted: string): string | undefined {
  return names.includes(wanted) ? wanted : names.find((each) => foldLabel(each) === foldLabel(wanted));
}

export function requireName(names: readonly string[], wanted: string, where?: Where): string {
  const found = findName(names, wanted);
  if (found === undefined)
    throw new InputError(`the table has no "${wanted}". It has ${listNames(names)}.`, where);
  return found;
}

/** Renames the arm or schedule that has a role, such as the teacher's, to the name that the split knows it by. */
export function assignRole(
  episodes: readonly TableEpisode[],
  field: Field,
  role: string,
  given?: string,
  where?: Where,
): void {
  const names = namesOf(episodes, field);
  const found = given === undefined ? findName(names, role) : requireName(names, given, where);
  if (found === undefined || found === role) return;
  if (names.includes(role)) {
    throw new InputError(`another ${field} of the table is named "${role}". Rename that one first.`, where);
  }
  for (const episode of episodes) if (episode[field] === found) episode[field] = role;
}

/** A name that is no spec of ours has no tick conversion. */
export function knownConversionOf(schedule: string): string {
  try {
    return conversionOf(parseSchedule(schedule)).text;
  } catch (error) {
    if (error instanceof InputError) return "";
    throw error;
  }
}

/** The schedules that are split on. Paused play, no waiting and another schedule's conversion are only context. */
export function splitSchedules(episodes: readonly TableEpisode[]): string[] {
  const all = namesOf(episodes, "schedule");
  const conversions = all.flatMap((schedule) =>
    knownConversionOf(schedule) === schedule ? [] : knownConversionOf(schedule),
  );
  const waiting = all.filter((schedule) => ![PAUSED, NO_WAITING, ...conversions].includes(schedule));
  // In our own tables the sentence teacher plays just the schedules that were asked for.
  const asked = namesOf(
    episodes.filter(({ arm }) => arm === SENTENCE_TEACHER),
    "schedule",
  );
  const chosen = asked.length > 0 && waiting.every((schedule) => asked.includes(schedule)) ? asked : waiting;
  return chosen.length > 0 ? chosen : [all.includes(NO_WAITING) ? NO_WAITING : all[0]];
}

/** Says which corners of the square of teacher and policies, waiting and not, are missing. */
export function missingArmWarnings(
  rows: readonly EpisodeRow[],
  { splits }: SplitAnalysis,
  policies: readonly string[],
): string[] {
  const [arms, schedules] = [namesOf(rows, "arm"), namesOf(rows, "schedule")];
  const played = distinctBy(rows, nameOfSide);
  const needed = [
    ...[TEACHER, ...policies].flatMap((arm) =>
      schedules.includes(NO_WAITING) && arms.includes(arm) ? `${arm} on ${NO_WAITING}` : [],
    ),
    ...splits.flatMap(({ schedule }) => (arms.includes(TEACHER) ? `${TEACHER} on ${schedule}` : [])),
    ...policies.flatMap((arm) =>
      splits.some((split) => Object.hasOwn(split.policies, arm)) ? [] : `${arm} on any schedule with latency`,
    ),
  ];
  const missing = [...new Set(needed)].filter((cell) => !played.has(cell));
  const effect = "so the figures that need it are missing.";
  return [
    arms.includes(TEACHER)
      ? []
      : `No policy is named teacher, ${effect} Name one of ${listNames(arms)} with --teacher.`,
    schedules.includes(NO_WAITING)
      ? []
      : `No schedule is named as the zero-latency one, ${effect} Name one of ${listNames(schedules)} with --no-waiting.`,
    missing.map((cell) => `There is no episode of ${cell}, ${effect}`),
  ].flat();
}
