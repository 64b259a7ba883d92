import { z } from "zod";
import type { LogSummary } from "../catalog/latency-summary.js";
import { isPythonScene } from "../catalog/scenes.js";
import { describeSchedule, type ScheduleDescription } from "../catalog/schedule-description.js";
import { scheduleFile, withKind } from "../catalog/schedule-spec.js";
import { type Clock, scheduleNotes } from "../catalog/schedules.js";
import { DEFAULT_SCENE } from "../catalog/specs.js";
import { DOOM_SCENES } from "../doom/scenes.js";
import { InputError } from "../io/input-error.js";
import { parseTickMs } from "../io/tick.js";
import { sceneOptions } from "./experiment/options.js";
import type { InspectJob } from "./jobs/inspect.js";
import type { RunContext } from "./run/context.js";
import { parseOptions } from "./run/options.js";
import { createPlan } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

/** The spec that `schedule` describes, and the clock that it runs on. */
export interface ScheduleOptions {
  /** A spec such as `bursty:10%`, or the path of a latency log. */
  readonly schedule: string;
  /** The scene whose clock is used. The default is `defend-the-center`. */
  readonly scene?: string;
  /** A tick such as `20ms` or `50Hz`, in place of a scene's. */
  readonly tick?: string;
  /** The default is the scene's, or 0 with `tick`. */
  readonly lag?: number;
}

/** A log's figures stand beside the others. */
export type ScheduleResult = Result &
  Clock &
  Omit<ScheduleDescription, "log"> &
  (LogSummary | { readonly samples?: undefined });

const scheduleOptions = sceneOptions.pick({ tick: true, lag: true }).extend({
  schedule: z
    .string()
    .trim()
    .min(1)
    .transform((text) => withKind(text)),
  scene: z.string().min(1).default(DEFAULT_SCENE),
});

async function clockOf(session: Session, { scene, tick }: z.output<typeof scheduleOptions>): Promise<Clock> {
  if (tick !== undefined) return { tickMs: parseTickMs(tick), lag: 0 };
  if (Object.hasOwn(DOOM_SCENES, scene)) return DOOM_SCENES[scene];
  if (isPythonScene(scene))
    throw new InputError(`${scene} does not state its tick. Give --tick 20ms or --tick 50Hz.`);
  const [{ facts }] = await session.run<InspectJob>("inspect", [
    { scene: { name: scene }, policies: [], schedules: [] },
  ]);
  return facts;
}

/** What a schedule or a latency log amounts to on a scene's clock. */
export async function schedule(options: ScheduleOptions, context: RunContext = {}): Promise<ScheduleResult> {
  const checked = parseOptions(scheduleOptions, options);
  return Session.open(context, async (session) => {
    const { tickMs, lag: ownLag } = await clockOf(session, checked);
    const clock = { tickMs, lag: checked.lag ?? ownLag };
    const { log, schedule, skippedShare, ...distributions } = await session.compute(() =>
      describeSchedule(checked.schedule, clock),
    );
    const file = scheduleFile(schedule);
    await session.begin(createPlan("schedule", checked, file === undefined ? {} : { [file]: file }));
    const head = { schedule, ...clock, skippedShare };
    return log
      ? { ...head, ...log, ...distributions }
      : { ...head, ...distributions, warnings: scheduleNotes(schedule) };
  });
}
