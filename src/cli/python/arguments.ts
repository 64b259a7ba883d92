// From the values that Python sends to the options that a command takes.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { formatSeeds, type SeedRange } from "../../io/seeds.js";

const settingsShape = z.record(z.string(), z.unknown());
const scheduleShape = z.union([
  z.string(),
  // Each latency is as Python writes it, since JSON has no NaN for the log's reader to refuse.
  z.object({ latencies: z.array(z.string()), settings: settingsShape }),
]);
const policyShape = z.object({
  label: z.string().optional(),
  source: z.string(),
  settings: settingsShape,
  schedule: scheduleShape.nullable(),
});

export function formatSettings(settings: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(settings).map(([name, value]) => `${name}=${value}`);
}

/** Latencies become a log in the folder. */
function formatSchedule(given: z.output<typeof scheduleShape>, folder: string): string {
  if (typeof given === "string") return given;
  let path = join(folder, "latencies.csv");
  for (let copy = 2; existsSync(path); copy++) path = join(folder, `latencies-${copy}.csv`);
  writeFileSync(path, `latency,status\n${given.latencies.map((value) => `${value},ok\n`).join("")}`);
  return [`latency:${path}`, ...formatSettings(given.settings)].join(",");
}

function formatPolicy(
  { label, source, settings, schedule }: z.output<typeof policyShape>,
  folder: string,
): string {
  const spec = [source, ...formatSettings(settings)].join(",");
  return `${label === undefined ? "" : `${label}=`}${spec}${schedule === null ? "" : `@${formatSchedule(schedule, folder)}`}`;
}

export function scheduleOf(input: unknown): string {
  const { schedule, folder } = z.object({ schedule: scheduleShape, folder: z.string() }).parse(input);
  return formatSchedule(schedule, folder);
}

/** The keywords by their options' names, with each policy, schedule and range of seeds as its spec. */
export function optionsOf(
  keywords: Readonly<Record<string, unknown>>,
  folder: string,
): Record<string, unknown> {
  const policy = (value: unknown): string => formatPolicy(policyShape.parse(value), folder);
  const schedule = (value: unknown): string => {
    const { label, schedule: given = value } = Object(value);
    return `${label === undefined ? "" : `${label}=`}${formatSchedule(scheduleShape.parse(given), folder)}`;
  };
  const formats: Readonly<Record<string, (value: unknown) => unknown>> = {
    ...{ policy, teacher: policy, thinker: policy, schedule, impose: schedule },
    seeds: (value) => (typeof value === "string" ? value : formatSeeds(value as SeedRange)),
  };
  return Object.fromEntries(
    Object.entries(keywords).map(([name, value]) => {
      const format = formats[name] ?? ((same) => same);
      return [
        name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
        Array.isArray(value) ? value.map(format) : format(value),
      ];
    }),
  );
}
