// Plans the ticks that tickgap.RealTime follows. python/tickgap/timelines.py asks, a line of JSON at a time.

import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { z } from "zod";
import { keepsComponents } from "../emulator/waiting.js";
import { setupOf } from "../experiment/loaded-arm.js";
import { sceneOptions } from "../experiment/options.js";
import { InputError } from "../io/input-error.js";
import { memoized } from "../io/memo.js";
import { parseTickMs } from "../io/quantities.js";
import { NUMBERS_PER_TICK, planBlocks } from "../loaders/python/blocks.js";
import { parseOptions } from "../run/options.js";
import { parseSchedule, parseScheduleOrLog, resolveSchedule, scheduleFile } from "../schedules/schedules.js";
import { sum } from "../stats/moments.js";

const rulesShape = sceneOptions.omit({ period: true }).extend({
  tick: z.string('expected a text such as "20ms"'),
  schedule: z.string(),
  folder: z.string(),
});

const load = memoized((given: unknown) => {
  const { folder, schedule: text, ...options } = parseOptions(rulesShape, given);
  const clock = { tickMs: parseTickMs(options.tick), lag: options.lag };
  if (keepsComponents(options.onSkip)) throw new InputError("RealTime takes on_skip repeat or idle.");
  const { rules } = setupOf(options, clock);
  const spec = parseScheduleOrLog(text, folder);
  const file = scheduleFile(spec);
  // The environment may have been made in another folder than this process was.
  const placed =
    file === undefined
      ? spec
      : parseSchedule(spec.text.replace(`:${file}`, () => `:${resolve(folder, file)}`));
  return { rules, schedule: resolveSchedule(placed, clock, rules.observationDelay) };
});

/** It keeps no episode, so it plans from the start. Each request at least doubles the ticks, which keeps that linear. */
function plan({ rules: given, seed, first }: { rules: unknown; seed: number; first: number }): object {
  try {
    const { rules, schedule } = load(given);
    const blocks = planBlocks(schedule(seed), rules);
    const [planned, awaited]: [Buffer[], (readonly number[])[]] = [[], []];
    for (let tick = 0; tick <= 2 * first; ) {
      const { ticks, decisions, awaited: own } = blocks.next().value;
      const asks = (): number => sum(ticks.filter((_, at) => at % NUMBERS_PER_TICK === 0));
      if (tick >= first) {
        planned.push(Buffer.from(ticks.buffer));
        awaited.push(own ?? new Array(asks()).fill(0));
      }
      tick += decisions.length;
    }
    return { ticks: Buffer.concat(planned).toString("base64"), awaited: awaited.flat() };
  } catch (error) {
    if (error instanceof InputError) return { error: error.message.replace(/^--/, "") };
    throw error;
  }
}

createInterface({ input: process.stdin }).on("line", (line) =>
  process.stdout.write(`${JSON.stringify(plan(JSON.parse(line)))}\n`),
);
