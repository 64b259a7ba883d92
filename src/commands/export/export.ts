import { renameSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { refuseHiddenQueues } from "../../experiment/chunks.js";
import { inspectSetup } from "../../experiment/inspect.js";
import { sceneOptions } from "../../experiment/options.js";
import { limitEpisodes } from "../../experiment/play-trials.js";
import { unusedPath, withFileError } from "../../io/files.js";
import { InputError, option, within } from "../../io/input-error.js";
import { writeNpz } from "../../io/npz.js";
import { countSeeds, parseSeeds, seedBatches } from "../../io/seeds.js";
import { parsePolicy } from "../../loaders/arms.js";
import { MAX_MEMORY } from "../../loaders/policy-settings.js";
import type { RunContext } from "../../run/context.js";
import { flag, parseOptions, textFlag, textOption, wholeFlag } from "../../run/options.js";
import { createPlan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { DEFAULT_SCHEDULE, parseScheduleOrLog } from "../../schedules/schedules.js";
import { TEACHER } from "../../stats/rows.js";
import { joinParts } from "./columns.js";
import { wholeEntry } from "./entries.js";
import { exportJob } from "./job.js";
import { withPartsFolder } from "./parts-folder.js";

export const EXPORT_VERSION = 1;
const SEEDS_PER_JOB = 5;

export const exportOptions = z.strictObject({
  teacher: textFlag("<policy>", "the policy that labels the decisions (default: the scene's teacher)"),
  policy: textFlag("<policy>", "your learner, which then plays (default: the teacher)"),
  schedule: flag("<spec>", "a schedule, or a log's path", textOption).default(DEFAULT_SCHEDULE),
  seeds: textFlag("<first..last>", "the seeds to play, which you should not evaluate on").default(
    "700000..700099",
  ),
  memory: wholeFlag(
    "<count>",
    "how many last decisions each row has (default: the policy's memory=, or 2)",
    0,
    MAX_MEMORY,
  ),
  ...sceneOptions.shape,
  out: textFlag(
    "<file>",
    "the file to write (default: decisions.npz, or decisions-2.npz and so on if that exists)",
  ),
});
export type ExportOptions = z.input<typeof exportOptions>;

export interface ExportResult extends Result {
  readonly file: string;
  readonly decisions: number;
  /** By name. */
  readonly arrays: Readonly<Record<string, { readonly dtype: string; readonly shape: readonly number[] }>>;
}

/** Writes a run's decisions, with the teacher's action where each was observed and where it landed, for `numpy.load`. */
export async function exportDecisions(
  options: ExportOptions = {},
  context: RunContext = {},
): Promise<ExportResult> {
  const { out = context.out, ...checked } = parseOptions(exportOptions, options);
  const teacher = within(option("teacher"), () => parsePolicy(checked.teacher ?? TEACHER));
  const learner =
    checked.policy === undefined
      ? undefined
      : within(option("policy"), () => parsePolicy(checked.policy as string));
  const [schedule, seeds] = [parseScheduleOrLog(checked.schedule), parseSeeds(checked.seeds)];
  limitEpisodes(countSeeds(seeds));
  const file = unusedPath(out, "decisions.npz");
  // Outside the session, whose workers must have stopped before their files are removed.
  return withPartsFolder(file, (folder) =>
    Session.open({ ...context, out: undefined, queue: undefined }, async (session) => {
      const { setup, facts, paths, ownSettings } = await inspectSetup(session, checked, {
        policies: [
          ...(checked.teacher ? [[teacher, option("teacher")] as const] : []),
          ...(learner ? [[learner, option("policy")] as const] : []),
        ],
        schedules: [[schedule, option("schedule")]],
      });
      if (!checked.teacher && !facts.hasTeacher)
        throw new InputError(`${checked.scene} has no teacher. Name one with --teacher.`);
      await session.begin(createPlan("export", checked, paths));
      await refuseHiddenQueues(session, setup, seeds.first, [teacher, learner ?? teacher]);
      const memory =
        checked.memory ?? learner?.memory ?? (learner && ownSettings.get(learner.source)?.memory) ?? 2;
      const inputs = seedBatches(seeds, SEEDS_PER_JOB).map((batch, index) => ({
        ...{ setup, schedule, memory, seeds: batch, prefix: join(folder, String(index)) },
        ...(learner ? { policy: learner, teacher } : { policy: teacher }),
      }));
      const parts = (await session.run(exportJob, inputs, "collecting")).filter(({ rows }) => rows > 0);
      if (parts.length === 0)
        throw new InputError(
          `On ${schedule.text}, every episode ends before its first decision takes effect.`,
        );
      const version = wholeEntry(EXPORT_VERSION);
      const arrays = [...joinParts(parts), { ...version, name: "version", bytes: () => [version.bytes] }];
      const whole = join(folder, "whole");
      await writeNpz(whole, arrays, context.signal).catch((error) =>
        withFileError("write", file, () => {
          throw error;
        }),
      );
      withFileError("write", file, () => renameSync(whole, unusedPath(file, file)));
      return {
        file,
        decisions: arrays[0].shape[0],
        arrays: Object.fromEntries(arrays.map(({ name, dtype, shape }) => [name, { dtype, shape }])),
      };
    }),
  );
}
