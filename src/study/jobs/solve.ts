import { resolveMarkovHost } from "../../catalog/markov-hosts.js";
import { InputError } from "../../io/input-error.js";
import type { Onset } from "../../theory/process.js";
import { checkPropositions, type Propositions } from "../../theory/propositions.js";
import type { Table, World } from "../../theory/world.js";
import { readWorld } from "../../theory/world-file.js";
import type { JobKind } from "../run/job.js";

/** Both sides of the propositions for one policy of a finite world, under one rule of timing. */
export type SolveJob = JobKind<
  "solve",
  {
    readonly path: string;
    readonly onset: Onset;
    readonly teacher: string;
    readonly policy: string;
    readonly schedule: string;
    readonly mismatch: readonly string[];
  },
  Propositions
>;

function tableOf({ policies }: World, name: string, path: string): Table {
  const table = policies.get(name);
  if (table) return table;
  throw new InputError(
    `${path} has no policy "${name}". It has ${[...policies.keys()].join(", ") || "none"}.`,
  );
}

export async function run(input: SolveJob["input"]): Promise<SolveJob["output"]> {
  const { path, onset } = input;
  const world = readWorld(path);
  return checkPropositions({
    world,
    onset,
    teacher: tableOf(world, input.teacher, path),
    policy: tableOf(world, input.policy, path),
    host: resolveMarkovHost(input.schedule, world),
    otherHosts: input.mismatch.map((schedule) => resolveMarkovHost(schedule, world)),
  });
}
