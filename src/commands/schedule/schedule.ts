import { z } from "zod";
import { lagOf } from "../../engine/scene.js";
import type { SceneSummary } from "../../experiment/experiment.js";
import { inspectInputs } from "../../experiment/inspect.js";
import { sceneOptions } from "../../experiment/options.js";
import { InputError, option, within } from "../../io/input-error.js";
import { parsePeriodMs, parseTickMs } from "../../io/quantities.js";
import { parseClient } from "../../loaders/arms.js";
import { parseScene, resolveScene, type SceneSpec, sceneLoaderOf } from "../../loaders/scenes.js";
import type { RunContext } from "../../run/context.js";
import { argument, flag, parseOptions, textFlag, textOption, wholeFlag } from "../../run/options.js";
import { createPlan, pathsOf, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { type ChunkTimeline, describeChunks } from "../../schedules/client-description.js";
import { describeSchedule, type ScheduleDescription } from "../../schedules/description.js";
import { requestFactsOf } from "../../schedules/facts.js";
import type { LogSummary } from "../../schedules/log-summary.js";
import { parseScheduleOrLog, scheduleFile, scheduleNotes } from "../../schedules/schedules.js";
import type { Clock } from "../../schedules/spec.js";

export const scheduleOptions = z.strictObject({
  schedule: argument(
    "<spec>",
    "a schedule such as iid:8% or latency:FILE, or the path of a latency log",
    textOption,
  ),
  scene: sceneOptions.shape.scene,
  tick: flag("<time>", "a tick such as 20ms or 50Hz, in place of a scene's", sceneOptions.shape.tick),
  lag: sceneOptions.shape.lag,
  period: sceneOptions.shape.period,
  client: textFlag("<settings>", "a policy's client, such as execute=8 or every=4"),
  chunk: wholeFlag(
    "<actions>",
    "how many actions the policy's chunks have (default: those of execute=)",
    1,
    10_000,
  ),
});
export type ScheduleOptions = z.input<typeof scheduleOptions>;

/** A log's figures stand beside the others. */
export type ScheduleResult = Result &
  Clock &
  Pick<SceneSummary, "delays"> &
  Omit<ScheduleDescription, "log"> & { readonly client?: string; readonly chunks?: ChunkTimeline } & (
    | LogSummary
    | { readonly samples?: undefined }
  );

async function clockOf(session: Session, scene: SceneSpec, tick?: string): Promise<Clock> {
  if (tick !== undefined) return { tickMs: parseTickMs(tick) };
  if (scene.loader === "gym")
    throw new InputError(`${scene.name} does not state its tick. Give --tick 20ms or --tick 50Hz.`);
  // Only users' code is worth a worker.
  if (!sceneLoaderOf(scene).isCode) return resolveScene(scene);
  return (await inspectInputs(session, { scene, policies: [], schedules: [] })).facts;
}

/** What a schedule or a latency log amounts to on a scene's clock. */
export async function schedule(options: ScheduleOptions, context: RunContext = {}): Promise<ScheduleResult> {
  const checked = parseOptions(scheduleOptions, options);
  const spec = parseScheduleOrLog(checked.schedule);
  const client =
    checked.client === undefined
      ? undefined
      : within(option("client"), () => parseClient(checked.client as string));
  const length = checked.chunk ?? client?.queue ?? client?.execute;
  return Session.open(context, async (session) => {
    const own = await clockOf(session, parseScene(checked.scene), checked.tick);
    const { tickMs } = own;
    const periodMs =
      checked.period === undefined ? own.periodMs : parsePeriodMs(checked.period, tickMs, option("period"));
    const clock = { tickMs, lag: checked.lag ?? lagOf(own), ...(periodMs && { periodMs }) };
    const delay = await session.compute(() => requestFactsOf(spec, clock)?.delay);
    const { log, schedule, skippedShare, ...distributions } = await session.compute(() =>
      describeSchedule(spec, clock, client),
    );
    await session.begin(createPlan("schedule", { ...checked, schedule }, pathsOf([scheduleFile(spec)])));
    const head = {
      schedule,
      ...clock,
      ...(delay && { delays: [delay] }),
      skippedShare,
      ...(client && { client: checked.client }),
      ...(length && { chunks: describeChunks(spec, clock, client ?? {}, length) }),
    };
    return log
      ? { ...head, ...log, ...distributions }
      : { ...head, ...distributions, warnings: scheduleNotes(spec) };
  });
}
