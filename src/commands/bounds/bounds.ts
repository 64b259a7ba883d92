import { z } from "zod";
import { sceneOptions } from "../../experiment/options.js";
import { packagePath } from "../../io/files.js";
import { InputError } from "../../io/input-error.js";
import type { RunContext } from "../../run/context.js";
import { argument, listFlag, parseOptions, textFlag } from "../../run/options.js";
import { createPlan, type Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { DEFAULT_SCHEDULE, SOLVABLE_EXAMPLES } from "../../schedules/schedules.js";
import { TEACHER } from "../../stats/rows.js";
import type { Onset } from "../../theory/process.js";
import type { Mismatch, Propositions } from "../../theory/propositions.js";
import { readWorld } from "../../theory/world-file.js";
import { checkWorld } from "./check-world.js";

export interface Solution extends Propositions {
  readonly mismatches: readonly (Mismatch & { readonly schedule: string })[];
}

export interface BoundsCase {
  readonly policy: string;
  readonly schedule: string;
  /** An action starts at its own observation. */
  readonly paper: Solution;
  /** An action starts at the end of its gap, and after the lag. */
  readonly emulator: Solution;
}

/** Both sides of each proposition, under the paper's timing and the emulator's. */
export interface BoundsResult extends Result {
  /** Whether every claim holds. The κ bound is no part of this, since a host may well break its premise. */
  readonly passed: boolean;
  readonly world: string;
  readonly states: number;
  readonly actions: number;
  readonly horizon: number;
  readonly lag: number;
  readonly teacher: string;
  readonly cases: readonly BoundsCase[];
}

const EXAMPLE = "examples/tracking.json";

export const boundsOptions = z.strictObject({
  file: argument(
    "[file]",
    `a finite world in JSON (default: the shipped ${EXAMPLE})`,
    z.string().min(1).optional(),
  ),
  policy: listFlag("<name...>", "the world's policies to compare (default: all but the teacher)"),
  teacher: textFlag("<name>", "the world's policy to measure against").default(TEACHER),
  schedule: listFlag("<spec...>", SOLVABLE_EXAMPLES).default([DEFAULT_SCHEDULE]),
  mismatch: listFlag("<spec...>", "schedules that the teacher might have run on instead").default([
    "iid:10%",
    "bursty:8%",
  ]),
  lag: sceneOptions.shape.lag,
});
export type BoundsOptions = z.input<typeof boundsOptions>;

function holds({ claims, mismatches }: Solution): boolean {
  return [...Object.values(claims), ...mismatches.map(({ bias }) => bias)].every((claim) => claim.holds);
}

/** Computes both sides of Propositions 1 and 2 exactly on a finite world, with the paper's timing and the emulator's. */
export async function bounds(options: BoundsOptions = {}, context: RunContext = {}): Promise<BoundsResult> {
  const checked = parseOptions(boundsOptions, options);
  const { file: name = EXAMPLE, teacher, mismatch } = checked;
  const path = checked.file ?? packagePath(EXAMPLE);
  const world = readWorld(path);
  const {
    lag = world.lag,
    policy: policies = [...world.policies.keys()].filter((other) => other !== teacher),
  } = checked;
  if (policies.length === 0)
    throw new InputError(`${name}: policies: it needs a teacher, and a policy to compare with it.`);
  const unknown = [teacher, ...policies].find((each) => !world.policies.has(each));
  if (unknown !== undefined)
    throw new InputError(
      `${name} has no policy "${unknown}". It has ${[...world.policies.keys()].join(", ")}.`,
    );

  return Session.open(context, async (session) => {
    await session.begin(createPlan("bounds", { ...checked, policy: policies, lag }, { [name]: path }));
    const pairs = checked.schedule.flatMap((schedule) => policies.map((policy) => ({ policy, schedule })));
    const solve = (policy: string, host: string, onset: Onset): Solution => {
      const solved = checkWorld(world, { teacher, policy, host, mismatch, onset });
      return {
        ...solved,
        mismatches: solved.mismatches.map((each, index) => ({ schedule: mismatch[index], ...each })),
      };
    };
    const cases = pairs.map(({ policy, schedule }) => ({
      policy,
      schedule,
      paper: solve(policy, schedule, "observation"),
      emulator: solve(policy, schedule, { lag }),
    }));
    return {
      passed: cases.every(({ paper, emulator }) => holds(paper) && holds(emulator)),
      world: name,
      states: world.states.length,
      actions: world.actions.length,
      horizon: world.horizon,
      lag,
      teacher,
      cases,
    };
  });
}
