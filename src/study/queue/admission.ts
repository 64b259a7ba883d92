import { realpathSync } from "node:fs";
import { isAbsolute, relative, sep } from "node:path";
import { z } from "zod";
import { scheduleFile } from "../../catalog/schedule-spec.js";
import { fileOf } from "../../catalog/specs.js";
import { onFile, readBytes, sha256 } from "../../io/files.js";
import { InputError, validate } from "../../io/input-error.js";
import type { QueuedJob } from "./redis.js";

const job = z.object({ kind: z.string(), input: z.unknown() });
const queuedJob = z.object({
  job,
  // With defaults, so that an older run is refused for its build.
  probes: z.array(z.object({ name: z.string(), job, hash: z.string() })).default([]),
  run: z.string().default(""),
  files: z.record(z.string(), z.string()),
  build: z.string(),
});

/** Labels, kept replies and recordings. No job reads a file that their words happen to name. */
const FREE_TEXT = ["arm", "known", "episodes"];

/** The files that the specs anywhere in a job's input name. The job's own list of files is not taken on trust. */
function filesNamedIn(value: unknown, parentKey = ""): string[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (FREE_TEXT.includes(key)) return [];
    if (typeof item !== "string") return filesNamedIn(item, key);
    return (
      (key === "source" || (key === "name" && parentKey === "scene") ? fileOf(item) : scheduleFile(item)) ??
      []
    );
  });
}

/** Lets a job in only if it is for this build, and all its files are in the working folder with the hashes it states. */
export function admit(data: unknown, ownBuild: string): QueuedJob {
  const queued = validate(queuedJob, data, "The job");
  if (queued.build !== ownBuild)
    throw new InputError("it has another build of tickgap. Install the same one everywhere.");
  const jobs = [queued.job, ...queued.probes.map((probe) => probe.job)];
  for (const name of new Set([
    ...jobs.flatMap(({ input }) => filesNamedIn(input)),
    ...Object.keys(queued.files),
  ])) {
    const path = relative(
      process.cwd(),
      onFile("read", name, () => realpathSync(name)),
    );
    if (isAbsolute(path) || path.split(sep)[0] === "..")
      throw new InputError(`${name} lies outside its folder.`);
    if (sha256(readBytes(path)) !== queued.files[name])
      throw new InputError(`its copy of ${name} differs from the run's.`);
  }
  return queued;
}
