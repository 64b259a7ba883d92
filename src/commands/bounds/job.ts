import { InputError } from "../../io/input-error.js";
import { defineJob } from "../../run/job.js";
import { markovHostOf } from "../../schedules/schedules.js";
import type { ScheduleSpec } from "../../schedules/spec.js";
import type { Onset } from "../../theory/process.js";
import { checkPropositions } from "../../theory/propositions.js";
import { readWorld } from "../../theory/world-file.js";

interface Problem {
  readonly path: string;
  readonly onset: Onset;
  readonly teacher: string;
  readonly policy: string;
  readonly schedule: ScheduleSpec;
  readonly mismatch: readonly ScheduleSpec[];
}

/** Both sides of the propositions for one policy of a finite world, under one rule of timing. */
export const solveJob = defineJob(
  "solve",
  import.meta.url,
  ({ path, onset, teacher, policy, schedule, mismatch }: Problem) => {
    const world = readWorld(path);
    const [teacherTable, policyTable] = [teacher, policy].map((name) => {
      const found = world.policies.get(name);
      if (found) return found;
      throw new InputError(
        `${path} has no policy "${name}". It has ${[...world.policies.keys()].join(", ") || "none"}.`,
      );
    });
    const [host, ...otherHosts] = [schedule, ...mismatch].map((spec) => markovHostOf(spec, world));
    return checkPropositions({ world, onset, teacher: teacherTable, policy: policyTable, host, otherHosts });
  },
);
