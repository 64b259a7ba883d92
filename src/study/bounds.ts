import { z } from "zod";
import { DEFAULT_SCHEDULE } from "../catalog/schedule-spec.js";
import { packagePath } from "../io/files.js";
import { InputError } from "../io/input-error.js";
import { TEACHER } from "../stats/rows.js";
import type { Mismatch, Propositions } from "../theory/propositions.js";
import { readWorld } from "../theory/world-file.js";
import type { SolveJob } from "./jobs/solve.js";
import type { RunContext } from "./run/context.js";
import { listOption, parseOptions, wholeOption } from "./run/options.js";
import { createPlan } from "./run/plan.js";
import type { Result } from "./run/result.js";
import { Session } from "./run/session.js";

/** The finite world that `bounds` solves, and its policies and hosts. */
export interface BoundsOptions {
  /** A finite world's file. The default is the shipped example. */
  readonly file?: string;
  /** Names of the world's policies. The default is all but the teacher. */
  readonly policy?: string | readonly string[];
  /** The name of one of the world's policies. The default is `teacher`. */
  readonly teacher?: string;
  /** The hosts to solve on: `none`, `iid`, `bursty` or `fixed` specs. The default is `iid:8%`. */
  readonly schedule?: string | readonly string[];
  /** Hosts that the teacher might have run on by mistake. The defaults are `iid:10%` and `bursty:8%`. */
  readonly mismatch?: string | readonly string[];
  /** The emulator's lag, up to 1,000. The default is the world's. */
  readonly lag?: number;
}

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

const boundsOptions = z.strictObject({
  file: z.string().min(1).optional(),
  policy: listOption.optional(),
  teacher: z.string().min(1).default(TEACHER),
  schedule: listOption.default([DEFAULT_SCHEDULE]),
  mismatch: listOption.default(["iid:10%", "bursty:8%"]),
  lag: wholeOption(0, 1000).optional(),
});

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

  return Session.open(context, async (session) => {
    await session.begin(createPlan("bounds", { ...checked, policy: policies, lag }, { [name]: path }));
    const pairs = checked.schedule.flatMap((schedule) => policies.map((policy) => ({ policy, schedule })));
    const inputs = pairs.flatMap((pair) =>
      (["observation", { lag }] as const).map((onset) => ({ ...pair, path, onset, teacher, mismatch })),
    );
    const solutions = (await session.run<SolveJob>("solve", inputs, "solving")).map((solved) => ({
      ...solved,
      mismatches: solved.mismatches.map((each, index) => ({ schedule: mismatch[index], ...each })),
    }));
    return {
      passed: solutions.every(holds),
      world: name,
      states: world.states.length,
      actions: world.actions.length,
      horizon: world.horizon,
      lag,
      teacher,
      cases: pairs.map((pair, index) => ({
        ...pair,
        paper: solutions[2 * index],
        emulator: solutions[2 * index + 1],
      })),
    };
  });
}
