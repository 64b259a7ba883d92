import type { z } from "zod";
import { checkMargin } from "../../experiment/metric.js";
import { InputError, option } from "../../io/input-error.js";
import { listNames } from "../../io/table/table.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import { createPlan, pathsOf, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { type EpisodeRow, keeping, NO_WAITING, PAUSED, SENTENCE_TEACHER, TEACHER } from "../../stats/rows.js";
import { splitRows } from "../../stats/split.js";
import type { SplitAnalysis } from "../../stats/split-types.js";
import { checkSplitRequirements, parseRequirements, type RequirementChecks } from "../requirements.js";
import { unifySpellings } from "./episode-table.js";
import { type Imported, importRuns, importTable } from "./imported.js";
import { type AnalyzeOptions, analyzeOptions } from "./options.js";
import { pairEpisodes } from "./pairing.js";
import {
  assignRole,
  type Field,
  knownConversionOf,
  missingArmWarnings,
  namesOf,
  requireName,
  splitSchedules,
} from "./roles.js";
import { type PairedBy, parseRuns } from "./runs.js";

/** The split of an imported table, with the rows that were used. */
export type AnalyzeResult = Result &
  SplitAnalysis &
  Partial<RequirementChecks> & {
    /** The bundled scene whose counts the table has, if any. */
    readonly scene: string | null;
    /** Only where each run has a file of its own. */
    readonly pairedBy?: PairedBy;
    readonly rows: readonly EpisodeRow[];
  };

function splitImported(
  { source, scene, metric, definition, pairedBy }: Imported,
  checked: z.output<typeof analyzeOptions>,
): Omit<AnalyzeResult, "version" | "plan"> {
  const { episodes } = source;
  unifySpellings(episodes);
  assignRole(episodes, "arm", TEACHER, checked.teacher, option("teacher"));
  assignRole(episodes, "arm", SENTENCE_TEACHER);
  assignRole(episodes, "schedule", NO_WAITING, checked.noWaiting, option("noWaiting"));
  assignRole(episodes, "schedule", PAUSED, checked.paused, option("paused"));

  const arms = namesOf(episodes, "arm");
  const learners = arms.filter((arm) => arm !== TEACHER && arm !== SENTENCE_TEACHER);
  const chosenArms =
    checked.policy?.map((label) => requireName(arms, label, option("policy"))) ??
    (learners.length > 0 ? learners : [TEACHER]);
  const baseline = checked.baseline && requireName(chosenArms, checked.baseline, option("baseline"));
  const chosenSchedules =
    checked.schedule?.map((each) => requireName(namesOf(episodes, "schedule"), each, option("schedule"))) ??
    splitSchedules(episodes);
  const usedArms = new Set([TEACHER, SENTENCE_TEACHER, ...chosenArms]);
  const coreSchedules = new Set([NO_WAITING, ...chosenSchedules]);
  const usedSchedules = new Set([PAUSED, ...coreSchedules, ...chosenSchedules.map(knownConversionOf)]);
  const rows = pairEpisodes(
    source,
    keeping(episodes, ({ arm, schedule }) => usedArms.has(arm) && usedSchedules.has(schedule)),
    ({ arm, schedule }) => arm === SENTENCE_TEACHER || !coreSchedules.has(schedule),
  );
  checkMargin(definition, checked.margin, rows);

  const stillPlayed = (names: readonly string[], field: Field): string[] => {
    const played = new Set(namesOf(rows, field));
    return [...new Set(names)].filter((each) => played.has(each));
  };
  const [policies, schedules] = [stillPlayed(chosenArms, "arm"), stillPlayed(chosenSchedules, "schedule")];
  if (schedules.length === 0) {
    throw new InputError(
      `${source.name}: no schedule with latency was played on the same seeds as the others, so nothing pairs. Its schedules are ` +
        `${listNames(chosenSchedules, 5)}. If each episode has its own measured value there, give those of one condition one name.`,
    );
  }
  const analysis = splitRows(rows, {
    metric,
    definition,
    unit: checked.unit,
    policies,
    schedules,
    baseline,
    conversionOf: knownConversionOf,
  });
  const warnings = [
    ...source.warnings,
    ...(checked.gameColumn !== undefined && checked.unit === "seed"
      ? ["Each seed counts once. To count each game of --game-column once, give --unit game."]
      : []),
    ...missingArmWarnings(rows, analysis, policies),
    ...analysis.warnings,
  ];
  const gate = checkSplitRequirements(parseRequirements(checked.require), { ...analysis, rows });
  return { scene, ...(pairedBy && { pairedBy }), ...analysis, ...gate, warnings, rows };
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
    const named = checked.file;
    const runs = parseRuns(named);
    await session.begin(
      createPlan(
        "analyze",
        { ...checked, file: named.length > 1 ? named : named[0] },
        pathsOf(runs?.map(({ path }) => path) ?? named),
      ),
    );
    return session.compute(() =>
      splitImported(runs ? importRuns(runs, checked) : importTable(named[0], checked), checked),
    );
  });
}
