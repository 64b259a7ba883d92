// Episodes from one file for each run, named on the command line as ARM@SCHEDULE=FILE.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { codedError } from "../../io/input-error.js";
import { listNames } from "../../io/table/table.js";
import { printableName } from "../../io/terminal-text.js";
import { groupBy, nameOfSide, type Side } from "../../stats/rows.js";
import type { RunEpisode, Sheet, TableEpisode } from "./episode-table.js";

/** What made an episode of one file the same as an episode of another. */
export type PairedBy = `${"task and " | ""}${"seed" | "position"}`;

export interface NamedRun extends Side {
  readonly path: string;
}

export interface ReadRun extends NamedRun, Sheet<RunEpisode> {
  readonly baseSeed?: number;
}

/** A schedule and a path may both hold "=", so the path begins at the first one that a real file follows. */
function parseRun(text: string): NamedRun | undefined {
  const at = text.indexOf("@");
  const cuts = [...text.matchAll(/=/g)].map(({ index }) => index).filter((index) => index > at + 1);
  const cut = cuts.find((index) => existsSync(text.slice(index + 1))) ?? cuts.at(0);
  if (at < 1 || cut === undefined || existsSync(text)) return undefined;
  const [arm, schedule] = [text.slice(0, at), text.slice(at + 1, cut)].map((name) =>
    printableName(name).trim(),
  );
  return { arm, schedule, path: text.slice(cut + 1) };
}

/** Undefined for one table that names its own arms and schedules. */
export function parseRuns(texts: readonly string[]): NamedRun[] | undefined {
  if (texts.length === 1 && !parseRun(texts[0])) return undefined;
  const seen = new Set<string>();
  return texts.map((text) => {
    const run = parseRun(text);
    if (!run)
      throw codedError(
        "invalid-table",
        `${text}: with several files, say whose run each is, as in teacher@none=${text}. One table needs no such name.`,
      );
    const key = `${nameOfSide(run)}\n${resolve(run.path)}`;
    if (seen.has(key)) throw codedError("invalid-table", `${text} is given twice.`);
    seen.add(key);
    return run;
  });
}

function sharesSeeds(sides: readonly (readonly ReadRun[])[]): boolean {
  const [first, ...others] = sides.map(
    (runs) => new Set(runs.flatMap(({ episodes }) => episodes.map(({ seed }) => seed))),
  );
  return [...first].some((seed) => others.every((seeds) => seeds.has(seed)));
}

/** Files of one arm and schedule are parts of one run if their episodes differ, and otherwise a run each. */
function numberRuns(sheets: readonly Sheet[], warnings: string[]): void {
  const files = sheets.map(({ episodes }) => episodes);
  const keys = files.flatMap((own) => [
    ...new Set(own.map(({ task, seed, model, run }) => `${task}\n${seed}\n${model}\n${run}`)),
  ]);
  if (new Set(keys).size === keys.length) return;
  warnings.push(
    `${nameOfSide(files[0][0])} has the same episodes in ${files.length} files, so each file counts as a run, in the order given.`,
  );
  for (const [file, own] of files.entries())
    for (const episode of own) episode.run = episode.run === undefined ? file : `${file} ${episode.run}`;
}

/** Names each episode alike in every file: by its seed if all files have seeds in common, and otherwise by its position. */
export function joinRuns(
  runs: readonly ReadRun[],
  warnings: string[],
): { sheets: Sheet[]; pairedBy: PairedBy } {
  const sides = [...groupBy(runs, nameOfSide).values()];
  const allHave = (field: "seed" | "task"): boolean =>
    runs.every(({ episodes }) => episodes.every((episode) => episode[field] !== undefined));
  const [hasTasks, hasSeeds] = [allHave("task"), allHave("seed")];
  const [tasked, untasked] = [true, false].map((has) =>
    runs.find(({ episodes }) => episodes.some(({ task }) => (task !== undefined) === has)),
  );
  if (tasked && untasked && new Set(tasked.episodes.map(({ task }) => task)).size > 1)
    throw codedError(
      "invalid-table",
      `${untasked.path} does not name each episode's task, so it cannot be paired with ${tasked.path}.`,
    );
  const bySeed = hasSeeds && sharesSeeds(sides);
  const baseSeeds = [...new Set(runs.flatMap(({ baseSeed }) => baseSeed ?? []))];
  if (hasSeeds && !bySeed) warnings.push("No seed is in every run, so episodes pair by position.");
  if (baseSeeds.length > 1)
    warnings.push(
      `The runs began from the seeds ${listNames(baseSeeds)}, so paired episodes may differ by more than the arm.`,
    );

  const named = ({ arm, schedule, table, lines, episodes }: ReadRun): Sheet => ({
    table,
    lines,
    episodes: episodes.map(({ task, position, seed: own, game, ticks, decisions, counts, ...remarks }) => {
      const seed = bySeed ? (own as TableEpisode["seed"]) : position;
      const episode = { arm, schedule, seed, game: game ?? seed, ticks, decisions, counts };
      return Object.assign(episode, hasTasks && { task }, remarks);
    }),
  });
  const sheets = sides.map((own) => own.map(named));
  for (const own of sheets) numberRuns(own, warnings);
  return {
    sheets: sheets.flat(),
    pairedBy: `${hasTasks ? "task and " : ""}${bySeed ? "seed" : "position"}`,
  };
}
