import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { z } from "zod";
import { readBytes, sha256, withFileError } from "../../io/files.js";
import { codedError, validate } from "../../io/input-error.js";
import { type PolicySpec, policyFiles } from "../../loaders/policies.js";
import { type SceneSpec, sceneFile } from "../../loaders/scenes.js";
import { scheduleFile } from "../../schedules/schedules.js";
import { isScheduleSpec } from "../../schedules/spec.js";
import type { QueuedJob } from "./redis.js";

const job = z.object({ kind: z.string(), module: z.string().default(""), input: z.unknown() });
const queuedJob = z.object({
  job,
  // The fields have defaults, so that a job from an older version is refused for its build, and not as malformed.
  probes: z.array(z.object({ name: z.string(), job, hash: z.string() })).default([]),
  run: z.string().default(""),
  files: z.record(z.string(), z.string()),
  build: z.string(),
});

/** The files that the specs anywhere in a job's input name. The job's own list of files is not taken on trust. */
function filesNamedIn(value: unknown): (string | undefined)[] {
  if (typeof value !== "object" || value === null) return [];
  if (isScheduleSpec(value)) return [scheduleFile(value)];
  const isPolicy = "loader" in value && "source" in value;
  const isScene = "loader" in value && "name" in value;
  return [
    ...(isPolicy ? policyFiles(value as PolicySpec) : []),
    isScene ? sceneFile(value as SceneSpec) : undefined,
    ...Object.values(value).flatMap(filesNamedIn),
  ];
}

/** Lets a job in only if it is for this build, and all its files are in the working folder with the hashes it states. */
export function admit(data: unknown, ownBuild: string): QueuedJob {
  const queued = validate(queuedJob, data, "The job");
  if (queued.build !== ownBuild)
    throw codedError("queue-failed", "it has another build of tickgap. Install the same one everywhere.");
  const jobs = [queued.job, ...queued.probes.map((probe) => probe.job)];
  for (const name of new Set([
    ...jobs.flatMap(({ input }) => filesNamedIn(input)).filter((name) => name !== undefined),
    ...Object.keys(queued.files),
  ])) {
    const path = relative(
      process.cwd(),
      withFileError("read", name, () => realpathSync(name)),
    );
    if (isAbsolute(path) || path.split(sep)[0] === "..")
      throw codedError("queue-failed", `${name} lies outside its folder.`);
    if (sha256(readBytes(path)) !== queued.files[name])
      throw codedError("queue-failed", `its copy of ${name} differs from the run's.`);
  }
  return queued;
}
