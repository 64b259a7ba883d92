import { z } from "zod";
import { type MetricChoice, resolveMetric } from "../catalog/metrics.js";
import { conversionOf, isScheduleSpec } from "../catalog/schedule-spec.js";
import { CONVEYOR, conveyorScene } from "../conveyor/scene.js";
import { DOOM_SCENES } from "../doom/scenes.js";
import type { Metric } from "../engine/metric.js";
import { InputError } from "../io/input-error.js";
import { readTable } from "../io/table/read-table.js";
import { foldName, listNames, type Table } from "../io/table/table.js";
import { type EpisodeRow, NO_WAITING, PAUSED, SENTENCE_TEACHER, TEACHER } from "../stats/rows.js";
import { splitRows } from "../stats/split.js";
import type { SplitAnalysis } from "../stats/split-types.js";
import { type EpisodeColumns, foldLabel, readEpisodes, type TableEpisode } from "./analyze/episode-table.js";
import { pairEpisodes } from "./analyze/pairing.js";
import { metricOptions } from "./experiment/options.js";
import type { RunContext } from "./run/context.js";
import { listOption, parseOptions } from "./run/options.js";
import { createPlan } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

export interface AnalyzeOptions extends MetricChoice, EpisodeColumns {
  /** A table with one row for each episode. */
  readonly file: string;
  /** The teacher's arm. The default is `teacher`. */
  readonly teacher?: string;
  /** The schedule with instant answers. The default is `none`. */
  readonly noWaiting?: string;
  /** The schedule on which the world waits. The default is `paused`. */
  readonly paused?: string;
  /** The arms to split. The default is all but the teacher. */
  readonly policy?: string | readonly string[];
  /** The schedules to split on. The default is all that wait. */
  readonly schedule?: string | readonly string[];
  /** The arm that the others' improvement is measured from. */
  readonly baseline?: string;
}

export type AnalyzeResult = Result &
  SplitAnalysis & {
    /** The bundled scene whose counts the table has, if any. */
    readonly scene: string | null;
    readonly rows: readonly EpisodeRow[];
  };

type Field = "arm" | "schedule";

const name = z.string().trim().min(1).optional();
const analyzeOptions = metricOptions.extend({
  file: z.string().min(1),
  ...{ teacher: name, noWaiting: name, paused: name, baseline: name },
  ...{ armColumn: name, scheduleColumn: name, seedColumn: name, gameColumn: name },
  policy: listOption.optional(),
  schedule: listOption.optional(),
});

function recogniseScene(
  table: Table,
): { name: string; counts: string[]; metrics: Readonly<Record<string, Metric>> } | undefined {
  const columns = new Set(table.columns.map((column) => foldName(column.name).replace(/.*\./, "")));
  return Object.entries({ ...DOOM_SCENES, [CONVEYOR]: conveyorScene })
    .map(([name, { start, metrics }]) => ({ name, counts: Object.keys(start(0).counts()), metrics }))
    .find(({ counts }) => counts.every((count) => columns.has(foldName(count))));
}

function chooseMetric(
  table: Table,
  scene: ReturnType<typeof recogniseScene>,
  choice: MetricChoice,
): ReturnType<typeof resolveMetric> {
  const given = choice.metric ?? Object.keys(scene?.metrics ?? {}).at(0) ?? "return";
  // A column's own name may hold a slash, as eval/return does.
  const whole = given.includes("/") && table.find(given);
  if (whole) return resolveMetric({ [given]: { count: given, better: "higher" } }, choice);
  const known = scene ? [...Object.keys(scene.metrics), ...scene.counts] : [];
  const metric = given.replace(
    /[^/]+/g,
    (part) => known.find((name) => foldName(name) === foldName(part)) ?? part,
  );
  return resolveMetric(scene?.metrics ?? {}, { ...choice, metric });
}

function namesOf(episodes: readonly Pick<EpisodeRow, Field>[], field: Field): string[] {
  return [...new Set(episodes.map((episode) => episode[field]))];
}

function findName(names: readonly string[], wanted: string): string | undefined {
  return names.includes(wanted) ? wanted : names.find((each) => foldLabel(each) === foldLabel(wanted));
}

function requireName(names: readonly string[], wanted: string, flag: string): string {
  const found = findName(names, wanted);
  if (found === undefined)
    throw new InputError(`${flag}: the table has no "${wanted}". It has ${listNames(names)}.`);
  return found;
}

/** Renames the arm or schedule that has a role, such as the teacher's, to the name that the split knows it by. */
function assignRole(
  episodes: readonly TableEpisode[],
  field: Field,
  role: string,
  given?: string,
  flag = "",
): void {
  const names = namesOf(episodes, field);
  const found = given === undefined ? findName(names, role) : requireName(names, given, flag);
  if (found === undefined || found === role) return;
  if (names.includes(role)) {
    throw new InputError(`${flag}: another ${field} of the table is named "${role}". Rename that one first.`);
  }
  for (const episode of episodes) if (episode[field] === found) episode[field] = role;
}

/** A name that is no spec of ours has no tick conversion. */
function knownConversionOf(schedule: string): string {
  return isScheduleSpec(schedule) && (schedule.includes(":") || [PAUSED, NO_WAITING].includes(schedule))
    ? conversionOf(schedule)
    : "";
}

/** The schedules that are split on. Paused play, no waiting and another schedule's conversion are only context. */
function splitSchedules(episodes: readonly TableEpisode[]): string[] {
  const all = namesOf(episodes, "schedule");
  const conversions = all.flatMap((schedule) =>
    schedule.startsWith("converted:") ? [] : knownConversionOf(schedule),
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
function missingArmWarnings(
  rows: readonly EpisodeRow[],
  { splits }: SplitAnalysis,
  policies: readonly string[],
): string[] {
  const [arms, schedules] = [namesOf(rows, "arm"), namesOf(rows, "schedule")];
  const played = new Set(rows.map(({ arm, schedule }) => `${arm} on ${schedule}`));
  const needed = [
    ...[TEACHER, ...policies].flatMap((arm) =>
      schedules.includes(NO_WAITING) && arms.includes(arm) ? `${arm} on ${NO_WAITING}` : [],
    ),
    ...splits.flatMap(({ schedule }) => (arms.includes(TEACHER) ? `${TEACHER} on ${schedule}` : [])),
    ...policies.flatMap((arm) =>
      splits.some((split) => Object.hasOwn(split.policies, arm)) ? [] : `${arm} on any schedule that waits`,
    ),
  ];
  const missing = [...new Set(needed)].filter((cell) => !played.has(cell));
  const effect = "so the figures that need it are missing.";
  return [
    arms.includes(TEACHER)
      ? []
      : `No arm is the teacher, ${effect} Name one of ${listNames(arms)} with --teacher.`,
    schedules.includes(NO_WAITING)
      ? []
      : `No schedule is the one with no waiting, ${effect} Name one of ${listNames(schedules)} with --no-waiting.`,
    missing.map((cell) => `There is no episode of ${cell}, ${effect}`),
  ].flat();
}

/**
 * The split from episodes that were played elsewhere.
 *
 * @example
 * const { splits } = await analyze({ file: "episodes.csv", metric: "hits/shots", margin: 2 });
 */
export async function analyze(options: AnalyzeOptions, context: RunContext = {}): Promise<AnalyzeResult> {
  const checked = parseOptions(analyzeOptions, options);
  return Session.open(context, async (session) => {
    const table = readTable(checked.file, /^seed$/i);
    const scene = recogniseScene(table);
    const { metric, definition } = chooseMetric(table, scene, checked);
    const episodes = readEpisodes(table, checked, definition, scene?.counts ?? []);
    assignRole(episodes, "arm", TEACHER, checked.teacher, "--teacher");
    assignRole(episodes, "arm", SENTENCE_TEACHER);
    assignRole(episodes, "schedule", NO_WAITING, checked.noWaiting, "--no-waiting");
    assignRole(episodes, "schedule", PAUSED, checked.paused, "--paused");

    const arms = namesOf(episodes, "arm");
    const learners = arms.filter((arm) => arm !== TEACHER && arm !== SENTENCE_TEACHER);
    const chosenArms =
      checked.policy?.map((label) => requireName(arms, label, "--policy")) ??
      (learners.length > 0 ? learners : [TEACHER]);
    const baseline = checked.baseline && requireName(chosenArms, checked.baseline, "--baseline");
    const chosenSchedules =
      checked.schedule?.map((each) => requireName(namesOf(episodes, "schedule"), each, "--schedule")) ??
      splitSchedules(episodes);
    const usedArms = new Set([TEACHER, SENTENCE_TEACHER, ...chosenArms]);
    const coreSchedules = new Set([NO_WAITING, ...chosenSchedules]);
    const usedSchedules = new Set([PAUSED, ...coreSchedules, ...chosenSchedules.map(knownConversionOf)]);
    const rows = pairEpisodes(
      table,
      episodes.filter(({ arm, schedule }) => usedArms.has(arm) && usedSchedules.has(schedule)),
      ({ arm, schedule }) => arm === SENTENCE_TEACHER || !coreSchedules.has(schedule),
    );
    await session.begin(createPlan("analyze", checked, { [checked.file]: checked.file }));

    const stillPlayed = (names: readonly string[], field: Field): string[] => {
      const played = new Set(namesOf(rows, field));
      return [...new Set(names)].filter((each) => played.has(each));
    };
    const [policies, schedules] = [stillPlayed(chosenArms, "arm"), stillPlayed(chosenSchedules, "schedule")];
    const analysis = splitRows(rows, {
      metric,
      definition,
      policies,
      schedules,
      baseline,
      conversionOf: knownConversionOf,
    });
    const warnings = [
      ...table.warnings,
      ...missingArmWarnings(rows, analysis, policies),
      ...analysis.warnings,
    ];
    return { scene: scene?.name ?? null, ...analysis, warnings, rows };
  });
}
