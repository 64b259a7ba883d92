// From the files that `analyze` is given to their episodes and metric.

import { CONVEYOR, conveyorScene } from "../../conveyor/scene.js";
import { DOOM_SCENES } from "../../doom/scenes.js";
import type { Metric } from "../../engine/metric.js";
import { resolveMetric } from "../../experiment/metric.js";
import type { MetricChoice } from "../../experiment/options.js";
import { MAX_EPISODES } from "../../experiment/play-trials.js";
import { codedError, InputError } from "../../io/input-error.js";
import { foldName, type Table } from "../../io/table/table.js";
import { readEpisodes, readRunEpisodes } from "./episode-table.js";
import type { EpisodeColumns } from "./options.js";
import { EPISODE_NUMBER, openRunFile } from "./run-file.js";
import { joinRuns, type NamedRun, type PairedBy } from "./runs.js";
import { Source } from "./source.js";

export interface Imported {
  readonly source: Source;
  /** The bundled scene whose counts the files have. */
  readonly scene: string | null;
  readonly metric: string;
  readonly definition: Metric;
  readonly pairedBy?: PairedBy;
}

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

export function importTable(path: string, options: EpisodeColumns & MetricChoice): Imported {
  const { table, tool } = openRunFile(path);
  if (tool && options.armColumn === undefined && !table.find("arm", "policy", "agent")) {
    throw new InputError(
      `${path} is one run of ${tool}. Give a file for each arm and schedule, as in teacher@none=${path}.`,
    );
  }
  const scene = recogniseScene(table);
  const chosen = chooseMetric(table, scene, options);
  const sheet = readEpisodes(table, options, { metric: chosen.definition, others: scene?.counts ?? [] });
  return { source: new Source(path, [sheet], table.warnings), scene: scene?.name ?? null, ...chosen };
}

export function importRuns(runs: readonly NamedRun[], options: EpisodeColumns & MetricChoice): Imported {
  if ((options.armColumn ?? options.scheduleColumn) !== undefined)
    throw new InputError(
      "--arm-column and --schedule-column do not go with ARM@SCHEDULE=FILE, which names both.",
    );
  const files = runs.map((run) => ({ ...run, ...openRunFile(run.path) }));
  const [{ table: first, defaultMetric }] = files;
  const scene = recogniseScene(first);
  const chosen = chooseMetric(first, scene, { ...options, metric: options.metric ?? defaultMetric });
  const wanted = { metric: chosen.definition, others: scene?.counts ?? [] };
  let count = 0;
  const read = files.map(({ table, tool, ...run }) => {
    const sheet = readRunEpisodes(table, options, wanted, tool ? table.find(EPISODE_NUMBER) : undefined);
    count += sheet.episodes.length;
    if (count > MAX_EPISODES)
      throw codedError(
        "over-limit",
        `The files are over the limit of ${MAX_EPISODES.toLocaleString("en-US")} episodes.`,
      );
    return { ...run, ...sheet };
  });
  const warnings = files.flatMap(({ table }) => table.warnings);
  const { sheets, pairedBy } = joinRuns(read, warnings);
  return {
    source: new Source("The runs", sheets, warnings),
    scene: scene?.name ?? null,
    ...chosen,
    pairedBy,
  };
}
