// Plans the timelines that tickgap.RealTime follows.

import { resolve } from "node:path";
import { z } from "zod";
import { createWaiting } from "../../emulator/waiting.js";
import { setupOf } from "../../experiment/loaded-arm.js";
import { sceneOptions } from "../../experiment/options.js";
import { option } from "../../io/input-error.js";
import { memoized } from "../../io/memo.js";
import { parsePeriodMs, parseTickMs } from "../../io/quantities.js";
import { parseClient } from "../../loaders/arms.js";
import { FIRST_BLOCK_REQUESTS, nextBlock, rulesInPython } from "../../loaders/python/timeline.js";
import { parseOptions } from "../../run/options.js";
import {
  fullText,
  parseSchedule,
  parseScheduleOrLog,
  resolveSchedule,
  scheduleFile,
} from "../../schedules/schedules.js";
import { formatSettings } from "./arguments.js";

const rulesShape = sceneOptions.extend({
  tick: z.string('expected a text such as "20ms"'),
  idle: z.string(),
  schedule: z.string(),
  client: z.record(z.string(), z.unknown()),
  folder: z.string(),
});

const load = memoized((given: unknown) => {
  const { folder, schedule: text, client: settings, ...options } = parseOptions(rulesShape, given);
  const tickMs = parseTickMs(options.tick);
  const periodMs =
    options.period === undefined ? undefined : parsePeriodMs(options.period, tickMs, option("period"));
  const clock = { tickMs, lag: options.lag, periodMs };
  const { rules } = setupOf(options, clock);
  createWaiting(rules.onSkip, JSON.parse(options.idle), option("onSkip"));
  const clientText = formatSettings(settings).join(",");
  const client = clientText === "" ? {} : parseClient(clientText);
  const spec = parseScheduleOrLog(text, folder);
  const file = scheduleFile(spec);
  // The environment may have been made in another folder than this process was.
  const placed =
    file === undefined
      ? spec
      : parseSchedule(fullText(spec).replace(`:${file}`, () => `:${resolve(folder, file)}`));
  return {
    rules: { ...rules, ...client },
    schedule: resolveSchedule(placed, clock, rules.observationDelay, client),
  };
});

/** Stateless: it recomputes the timeline from its first request. Each block doubles the requests, which keeps that linear. */
export function planTimeline(input: unknown): object {
  const {
    rules: given,
    seed,
    first,
  } = z.object({ rules: z.unknown(), seed: z.int(), first: z.int() }).parse(input);
  const { rules, schedule } = load(given);
  const timeline = schedule(seed);
  for (let request = 0; request < first; request++) timeline.next();
  return {
    block: nextBlock(timeline, Math.max(FIRST_BLOCK_REQUESTS, first)),
    rules: rulesInPython(rules, timeline.periodTicks),
  };
}
