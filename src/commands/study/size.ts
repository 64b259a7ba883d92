import { statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { metricShape } from "../../emulator/scene-shape.js";
import { checkShare, marginIn } from "../../experiment/metric.js";
import { metricOptions } from "../../experiment/options.js";
import { readText } from "../../io/files.js";
import { InputError, validate } from "../../io/input-error.js";
import { parseJson } from "../../io/json-lines.js";
import { parseOptions } from "../../run/options.js";
import { RESULT_FILE } from "../../run/out-folder.js";
import { RESULT_VERSION } from "../../run/result.js";
import type { Interval } from "../../stats/interval.js";
import { LEAST_UNITS } from "../../stats/sample.js";

/** The seeds that each figure needs. Null where the pilot has no interval for it. */
export interface SeedsNeeded {
  readonly policy: string;
  readonly schedule: string;
  readonly time: number | null;
  readonly quality: number | null;
  readonly speedGain: number | null;
  readonly qualityNoWait: number | null;
}

export interface StudySize {
  readonly pilotSeeds: number;
  readonly margin: number;
  /** Enough for every figure. */
  readonly seeds: number;
  readonly figures: readonly SeedsNeeded[];
  readonly warnings: readonly string[];
}

/** A smaller pilot tells little of how much the seeds vary. */
const ROUGH_BELOW_GAMES = 30;

const bound = z.number().nullable();
const interval = z.object({ estimate: bound, low: bound, high: bound }).nullable();
const score = z.object({ estimate: z.number().nullable() }).nullish();
const pilotSchema = z.object({
  version: z.literal([1, RESULT_VERSION]),
  seeds: z.number(),
  games: z.number(),
  definition: metricShape,
  splits: z.array(
    z.object({
      schedule: z.string(),
      time: interval,
      teacher: z.object({ noWaiting: score, onSchedule: score }),
      policies: z.record(
        z.string(),
        z.object({
          quality: interval,
          speedGain: interval,
          qualityNoWait: interval,
          scores: z.object({ noWaiting: score, onSchedule: score }),
        }),
      ),
    }),
  ),
});

export const sizeOptions = metricOptions.pick({ margin: true });

/** From a pilot's `result.json` or its folder: how many seeds bring each interval's half-width down to the margin. */
export function sizeStudy(pilot: string, options: z.input<typeof sizeOptions> = {}): StudySize {
  const path = statSync(pilot, { throwIfNoEntry: false })?.isDirectory() ? join(pilot, RESULT_FILE) : pilot;
  const { seeds, definition, splits, games } = validate(
    pilotSchema,
    parseJson(readText(path), path),
    `${path} is not the result of a split`,
  );
  const { margin: given } = parseOptions(sizeOptions, options);
  const means = splits
    .flatMap(({ teacher, policies }) => [teacher, ...Object.values(policies).map(({ scores }) => scores)])
    .flatMap(({ noWaiting, onSchedule }) => [noWaiting?.estimate ?? 0, onSchedule?.estimate ?? 0]);
  checkShare(definition, given, { low: Math.min(...means), high: Math.max(...means) });
  const margin = given === undefined ? definition.margin : marginIn(definition, given);
  if (margin === undefined) throw new InputError(`${path} has no margin. Give one with --margin.`);
  const seedsFor = (figure: Interval | null): number | null => {
    if (!figure || figure.low === null || figure.high === null) return null;
    const tooWide = (figure.high - figure.low) / 2 / margin;
    return Math.max(LEAST_UNITS, Math.ceil(seeds * tooWide * tooWide));
  };
  const figures = splits.flatMap(({ schedule, time, policies }) =>
    Object.entries(policies).map(([policy, { quality, speedGain, qualityNoWait }]) => ({
      policy,
      schedule,
      time: seedsFor(time),
      quality: seedsFor(quality),
      speedGain: seedsFor(speedGain),
      qualityNoWait: seedsFor(qualityNoWait),
    })),
  );
  const needs = figures.flatMap((figure) =>
    Object.values(figure).filter((value) => typeof value === "number"),
  );
  if (needs.length === 0)
    throw new InputError(`${path} has no intervals to go by. A pilot needs at least ${LEAST_UNITS} seeds.`);
  const warnings =
    games >= ROUGH_BELOW_GAMES
      ? []
      : [`The pilot has under ${ROUGH_BELOW_GAMES} distinct games, so these numbers are rough.`];
  return { pilotSeeds: seeds, margin, seeds: Math.max(...needs), figures, warnings };
}
