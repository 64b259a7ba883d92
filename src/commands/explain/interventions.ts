import type { RunOutcome } from "../../emulator/scene-runner.js";
import type { Experiment } from "../../experiment/experiment.js";
import { batchesFor } from "../../experiment/play-trials.js";
import type { Trial } from "../../experiment/trial.js";
import { InputError } from "../../io/input-error.js";
import { listSeeds, type SeedRange } from "../../io/seeds.js";
import type { PolicySpec } from "../../loaders/policies.js";
import type { Session } from "../../run/session.js";
import { Confusion, type Kind, type Tally } from "../../stats/confusion.js";
import { definedOrNull } from "../../stats/interval.js";
import { sum } from "../../stats/moments.js";
import { overrideJob, surveyJob } from "./job.js";
import type { Opening } from "./opening.js";

export type TaughtExperiment = Experiment & { readonly teacher: PolicySpec };

/** How often the policy and the teacher differ on the states that one of them reaches. */
export interface Disagreement {
  /** Who played. */
  readonly driver: "policy" | "teacher";
  readonly schedule: string;
  readonly decisions: number;
  /** The share of decisions at which they differ. */
  readonly disagreement: number;
  /** For a decider: the share of decisions whose sentence it never trained on. */
  readonly unseenShare: number | null;
  /** For a decider: the disagreement among those. */
  readonly disagreementOnUnseen: number | null;
}

export interface Survey {
  readonly summary: Disagreement;
  readonly tallies: readonly Tally[];
  /** By trial and then by seed. */
  readonly outcomes: readonly (readonly RunOutcome[])[];
  /** Likewise, for the trials whose episodes can be taken up midway. */
  readonly openings: readonly (readonly Opening[] | undefined)[];
}

/** Both are asked at every decision, so the slower of the two sets the size of a job. */
function batchesOf(experiment: TaughtExperiment, { policy }: Trial): SeedRange[] {
  const [own, taught] = [policy, experiment.teacher].map((spec) =>
    batchesFor(experiment, spec, experiment.seeds),
  );
  return own.length > taught.length ? own : taught;
}

/**
 * Compares the choices of each trial's policy with the teacher's. The trials are one label's models on one schedule.
 * In the control, the policy is the teacher with draws of its own.
 */
export async function survey(
  session: Session,
  experiment: TaughtExperiment,
  trials: readonly Trial[],
  driver: Disagreement["driver"],
  isControl = false,
): Promise<Survey> {
  const { setup, teacher } = experiment;
  const byTrial = [];
  for (const trial of trials) {
    const { arm, policy, schedule } = trial;
    const inputs = batchesOf(experiment, trial).map((seeds) => ({
      setup,
      arm,
      policy,
      schedule,
      teacher,
      driver,
      seeds,
      ...(isControl && { isControl }),
    }));
    const activity = isControl ? "comparing the teacher with itself" : `comparing on the ${driver}'s states`;
    byTrial.push(await session.run(surveyJob, inputs, activity));
  }
  const outputs = byTrial.flat();
  const confusion = new Confusion();
  for (const { tallies } of outputs) confusion.merge(tallies);
  const { tallies } = confusion;
  const decisions = sum(tallies.map((tally) => tally.decisions));
  if (decisions === 0)
    throw new InputError("Every episode ended before its first decision, so there is nothing to explain.");
  const unseen = outputs.every((output) => output.unseen)
    ? outputs.flatMap((output) => output.unseen ?? [])
    : [];
  const unseenDecisions = sum(unseen.map((part) => part.decisions));
  return {
    summary: {
      driver,
      schedule: trials[0].schedule.text,
      decisions,
      disagreement: sum(tallies.map((tally) => (tally.differ ? tally.decisions : 0))) / decisions,
      unseenShare: unseen.length > 0 ? unseenDecisions / decisions : null,
      disagreementOnUnseen: definedOrNull(sum(unseen.map((part) => part.disagreements)) / unseenDecisions),
    },
    tallies,
    outcomes: byTrial.map((own) => own.flatMap(({ outcomes }) => outcomes)),
    openings: byTrial.map((own) =>
      own.every(({ openings }) => openings) ? own.flatMap(({ openings = [] }) => openings) : undefined,
    ),
  };
}

/**
 * The episodes with each kind of error overridden, by kind, trial and seed. Only a kind's `seeds` are played again:
 * where the error never happened, the override never acts, and the episode is the `original` one.
 */
export async function intervene(
  session: Session,
  experiment: TaughtExperiment,
  trials: readonly Trial[],
  original: Pick<Survey, "outcomes" | "openings">,
  kinds: readonly (Kind & { readonly seeds: readonly number[] })[],
  isControl: boolean,
): Promise<RunOutcome[][][]> {
  const { setup, teacher, seeds } = experiment;
  const outcomes = kinds.map(() => original.outcomes.map((own) => [...own]));
  const jobs = kinds.flatMap((kind, kindIndex) => {
    const affected = new Set(kind.seeds);
    return trials.flatMap((trial, cellIndex) =>
      batchesOf(experiment, trial).flatMap((batch) => {
        const { arm, policy, schedule } = trial;
        const replayed = listSeeds(batch).filter((seed) => affected.has(seed));
        const openings = original.openings[cellIndex];
        const input = {
          setup,
          arm,
          policy,
          schedule,
          teacher,
          kind: { teacher: kind.teacher, policy: kind.policy },
          seeds: replayed,
          ...(openings && { openings: replayed.map((seed) => openings[seed - seeds.first]) }),
          ...(isControl && { isControl }),
        };
        return input.seeds.length > 0 ? { input, into: outcomes[kindIndex][cellIndex] } : [];
      }),
    );
  });
  const outputs = await session.run(
    overrideJob,
    jobs.map(({ input }) => input),
    "fixing each kind of error",
  );
  for (const [job, { input, into }] of jobs.entries())
    for (const [index, seed] of input.seeds.entries()) into[seed - seeds.first] = outputs[job][index];
  return outcomes;
}
