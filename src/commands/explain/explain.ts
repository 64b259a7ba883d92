import type { z } from "zod";
import type { Metric } from "../../engine/metric.js";
import { type SceneSummary, summarizeScene } from "../../experiment/experiment.js";
import { preflight } from "../../experiment/first-seed.js";
import { experimentOptions } from "../../experiment/options.js";
import { findGames, limitEpisodes, markCopies } from "../../experiment/play-trials.js";
import { prepareExperiment } from "../../experiment/prepare.js";
import { type Trial, trialsOf } from "../../experiment/trial.js";
import { rowsOfTrials } from "../../experiment/trial-rows.js";
import { InputError } from "../../io/input-error.js";
import { countSeeds, listSeeds } from "../../io/seeds.js";
import { formatPolicy } from "../../loaders/arms.js";
import { bundledDeciders } from "../../loaders/bundled.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions, wholeFlag } from "../../run/options.js";
import type { Result } from "../../run/result.js";
import { Session } from "../../run/session.js";
import { PAUSED_SCHEDULE } from "../../schedules/schedules.js";
import type { ExampleState, Kind, Tally } from "../../stats/confusion.js";
import type { Interval } from "../../stats/interval.js";
import { sum } from "../../stats/moments.js";
import { type EpisodeRow, PAUSED, TEACHER } from "../../stats/rows.js";
import type { Sample } from "../../stats/sample.js";
import { sampleWarnings } from "../../stats/split-warnings.js";
import type { Statistic } from "../../stats/statistic.js";
import { type Cost, type Fixes, measureCosts } from "./costs.js";
import { type Disagreement, intervene, type Survey, survey, type TaughtExperiment } from "./interventions.js";

export interface ErrorKind extends Kind {
  /** Of all decisions in the policy's own play. */
  readonly share: number;
  readonly examples: readonly ExampleState[];
}

export type ErrorCost = ErrorKind & Cost;

/** Where a policy disagrees with the teacher, and what each kind of error costs. */
export interface ExplainResult extends Result, SceneSummary, Sample {
  readonly policy: string;
  readonly schedule: string;
  readonly metric: string;
  readonly definition: Metric;
  readonly scores: { readonly teacher: Interval; readonly policy: Interval };
  /** What fixing every kind gains: the split's quality component. */
  readonly quality: Interval;
  /** The share of the policy's own decisions at which the teacher would choose otherwise. */
  readonly disagreement: number;
  /** The control: the same share for a second copy of the teacher. It is 0 unless the teacher samples. */
  readonly controlDisagreement: number;
  /** On the policy's own states, on the teacher's, and on the teacher's in paused play. */
  readonly states: readonly Disagreement[];
  /** Each pair of choices in the policy's own play, agreements included, the most frequent first. */
  readonly confusion: readonly (Kind & { readonly decisions: number })[];
  /** The costliest first. */
  readonly errors: readonly ErrorCost[];
  /** The rarer kinds past the limit of `kinds`, which were not played again. */
  readonly unmeasured: readonly ErrorKind[];
  readonly rows: readonly EpisodeRow[];
}

type Findings = Omit<ExplainResult, "version" | "plan">;

/** Past this many, the bootstrap has no resample left in the tail that a simultaneous interval needs. */
const MAX_KINDS = 200;
/** The arm of the control. */
const TEACHER_AGAIN = "teacher's copy";

export const explainOptions = experimentOptions.extend({
  kinds: wholeFlag(
    "<count>",
    "how many kinds of error to measure, the most frequent first",
    1,
    MAX_KINDS,
  ).default(50),
});
export type ExplainOptions = z.input<typeof explainOptions>;

function limitWarnings(unmeasured: readonly ErrorKind[], limit: number): string[] {
  if (unmeasured.length === 0) return [];
  const share = (100 * sum(unmeasured.map((kind) => kind.share))).toPrecision(2);
  return [
    `Only the ${limit} most frequent of ${limit + unmeasured.length} kinds of error were measured. The others make up ${share}% ` +
      `of decisions, and a rare error can be costly. --json lists them${limit < MAX_KINDS ? ", and --kinds raises the limit" : ""}.`,
  ];
}

async function diagnose(session: Session, experiment: TaughtExperiment, limit: number): Promise<Findings> {
  const { arms, schedules, seeds, teacher, metric, definition } = experiment;
  const [{ label, schedule: spec = schedules[0] }] = arms;
  const schedule = spec.text;
  const [teacherTrial, ...trials] = markCopies(
    experiment,
    [...trialsOf({ label: TEACHER, policies: [teacher] }, [spec]), ...trialsOf(arms[0], [spec])],
    ({ policy }) => formatPolicy(policy),
  );
  const controlTrials = [{ ...teacherTrial, arm: TEACHER_AGAIN }];
  const unrepeatable = await preflight(session, experiment, [teacherTrial, ...trials]);
  const own = await survey(session, experiment, trials, "policy");
  const taught = await survey(session, experiment, trials, "teacher");
  const paused =
    schedule === PAUSED
      ? []
      : [await survey(session, experiment, trialsOf(arms[0], [PAUSED_SCHEDULE]), "teacher")];
  const control = await survey(session, experiment, controlTrials, "policy", true);
  const samples = control.summary.disagreement > 0;
  const gameOf = await findGames(session, experiment);

  const tallies = own.tallies.toSorted((one, other) => other.decisions - one.decisions);
  const kinds = tallies.filter(({ differ }) => differ);
  const measured = kinds.slice(0, limit);
  limitEpisodes((measured.length + 4) * (trials.length + Number(samples)) * countSeeds(seeds));
  const fix = async (played: readonly Trial[], surveyed: Survey, isControl: boolean): Promise<Fixes> => {
    const affected = measured.map(({ teacher, policy }) => {
      const met = surveyed.tallies.find(
        (kind) => kind.differ && kind.teacher === teacher && kind.policy === policy,
      );
      // Where play does not repeat, replaying only the seeds that went wrong would pass off their bad luck as a gain.
      return { teacher, policy, seeds: unrepeatable.length > 0 ? listSeeds(seeds) : (met?.seeds ?? []) };
    });
    const original = unrepeatable.length > 0 ? { ...surveyed, openings: [] } : surveyed;
    const fixed = await intervene(session, experiment, played, original, affected, isControl);
    const uncopied = played.map(({ sameAs: _, ...trial }) => trial);
    return {
      plain: rowsOfTrials(experiment, played, surveyed.outcomes, gameOf).rows,
      fixed: fixed.map((outcomes) => rowsOfTrials(experiment, uncopied, outcomes, gameOf).rows),
    };
  };
  const fixes = await fix(trials, own, false);
  const controlFixes = samples ? await fix(controlTrials, control, true) : undefined;
  const teacherRows =
    label === TEACHER ? [] : rowsOfTrials(experiment, [teacherTrial], taught.outcomes, gameOf).rows;
  const { scores, costs } = await session.compute(() =>
    measureCosts(experiment, fixes, controlFixes, teacherRows),
  );
  const [teacherScore, policyScore] = [TEACHER, label].map((arm) => scores.of(arm, schedule) as Statistic);

  const describe = ({ teacher, policy, decisions, examples }: Tally): ErrorKind => ({
    teacher,
    policy,
    share: decisions / own.summary.decisions,
    examples,
  });
  const rankOf = ({ gain }: ErrorCost): number => gain.estimate ?? -Number.MAX_VALUE;
  const errors = measured
    .map((kind, index) => ({
      ...describe(kind),
      ...costs[index],
    }))
    .sort((one, other) => rankOf(other) - rankOf(one));
  const unmeasured = kinds.slice(limit).map(describe);
  return {
    ...summarizeScene(experiment),
    policy: label,
    schedule,
    metric,
    definition,
    ...scores.sample,
    scores: { teacher: teacherScore.interval(), policy: policyScore.interval() },
    quality: (scores.loss(teacherScore, policyScore) as Statistic).interval(),
    disagreement: own.summary.disagreement,
    controlDisagreement: control.summary.disagreement,
    states: [own, taught, ...paused].map(({ summary }) => summary),
    confusion: tallies.map(({ teacher, policy, decisions }) => ({ teacher, policy, decisions })),
    errors,
    unmeasured,
    warnings: [...unrepeatable, ...sampleWarnings(scores), ...limitWarnings(unmeasured, limit)],
    rows: teacherRows.concat(
      (controlFixes ? [fixes, controlFixes] : [fixes]).flatMap(({ plain, fixed }) =>
        plain.concat(
          measured.flatMap(({ teacher, policy }, kind) =>
            fixed[kind].map((row) => ({ ...row, arm: `${row.arm} with ${teacher} for ${policy}` })),
          ),
        ),
      ),
    ),
  };
}

/**
 * Finds where a policy disagrees with the teacher, and what each kind of disagreement costs: it plays the same seeds
 * and schedule again with the teacher overriding that kind alone. The default policy is the first bundled decider.
 *
 * @example
 * const { errors } = await explain({ policy: "original" });
 * console.log(errors[0].teacher, errors[0].policy, errors[0].gain);
 */
export async function explain(
  options: ExplainOptions = {},
  context: RunContext = {},
): Promise<ExplainResult> {
  const checked = parseOptions(explainOptions, options);
  checked.policy ??= bundledDeciders(checked.scene).slice(0, 1);
  return Session.open(context, async (session) => {
    const experiment = await prepareExperiment(session, "explain", checked);
    const { arms, schedules, teacher } = experiment;
    if (!teacher)
      throw new InputError(`${checked.scene} has no teacher to compare with. Name one with --teacher.`);
    if (arms.length > 1 || schedules.length > 1) {
      throw new InputError("explain takes one policy and one schedule. Run it once for each.");
    }
    await session.begin(experiment.plan);
    return diagnose(session, { ...experiment, teacher }, checked.kinds);
  });
}
