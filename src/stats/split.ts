import type { Metric } from "../engine/metric.js";
import { advise } from "./advice.js";
import type { Bounds, Interval } from "./interval.js";
import { chooseVerdict } from "./remedy.js";
import { type EpisodeRow, NO_WAITING, PAUSED, SENTENCE_TEACHER, skippedShareOf, TEACHER } from "./rows.js";
import type { Unit } from "./sample.js";
import { Scores, type ScoreView } from "./scores.js";
import type { ArmScores, Matchup, PolicySplit, ScheduleSplit, SplitAnalysis } from "./split-types.js";
import { splitWarnings } from "./split-warnings.js";
import type { Statistic } from "./statistic.js";

export interface SplitRequest {
  readonly metric: string;
  readonly definition: Metric;
  /** The default is `seed`. */
  readonly unit?: Unit;
  /** The arms under test. Each is split on those of the schedules that it has rows for. */
  readonly policies: readonly string[];
  readonly schedules: readonly string[];
  /** The policy that the others' improvement is measured from. */
  readonly baseline?: string;
  /** The schedule that stands for a schedule's tick conversion. */
  readonly conversionOf?: (schedule: string) => string;
}

type IntervalOf = (statistic: Statistic | undefined) => Interval | null;

/** The range of the scores of the teacher and these policies, with no waiting and on the schedule. */
function seenAround(scores: ScoreView, labels: readonly string[], schedule: string): Bounds {
  return scores.seenOn(
    [TEACHER, ...labels].flatMap((arm) => [
      { arm, schedule: NO_WAITING },
      { arm, schedule },
    ]),
  );
}

function intervalsWithin(seen: Bounds): IntervalOf {
  return (statistic) => statistic?.interval({ seen }) ?? null;
}

function armScores(
  scores: ScoreView,
  arm: string,
  schedule: string,
  { conversionOf }: SplitRequest,
  intervalOf: IntervalOf,
): ArmScores {
  return {
    paused: intervalOf(scores.of(arm, PAUSED)),
    converted: intervalOf(conversionOf && scores.of(arm, conversionOf(schedule))),
    noWaiting: intervalOf(scores.of(arm, NO_WAITING)),
    onSchedule: intervalOf(scores.of(arm, schedule)),
  };
}

function splitPolicy(scores: ScoreView, label: string, schedule: string, request: SplitRequest): PolicySplit {
  const seen = seenAround(scores, [label], schedule);
  const intervalOf = intervalsWithin(seen);
  const teacherInstant = scores.of(TEACHER, NO_WAITING);
  const teacherWaiting = scores.of(TEACHER, schedule);
  const instant = scores.of(label, NO_WAITING);
  const waiting = scores.of(label, schedule);
  const paused = scores.of(label, PAUSED);
  const converted = request.conversionOf && scores.of(label, request.conversionOf(schedule));
  const sentenceTeacher = scores.of(SENTENCE_TEACHER, schedule);

  const time = scores.loss(teacherInstant, teacherWaiting);
  const quality = intervalOf(scores.loss(teacherWaiting, waiting));
  const speedGain = scores.loss(instant, waiting);
  const input = intervalOf(scores.loss(teacherWaiting, sentenceTeacher));
  const policy = intervalOf(scores.loss(sentenceTeacher, waiting));

  const { baseline = label } = request;
  const { margin } = scores.metric;
  const sharedBaseline = scores.of(baseline, schedule);
  // A baseline with a schedule of its own is taken as it plays there.
  const [elsewhere, ...others] = request.schedules.filter(
    (other) => other !== NO_WAITING && scores.of(baseline, other),
  );
  const reference =
    sharedBaseline ?? (elsewhere && others.length === 0 ? scores.of(baseline, elsewhere) : undefined);
  const improvement = baseline === label ? null : intervalOf(scores.lead(waiting, reference));
  const verdict =
    sharedBaseline && improvement && quality && time && margin !== undefined
      ? chooseVerdict(improvement, quality, time.interval({ seen }), margin)
      : null;

  return {
    scores: armScores(scores, label, schedule, request, intervalOf),
    gap: intervalOf(scores.loss(teacherInstant, waiting)),
    quality,
    speedGain: intervalOf(speedGain),
    qualityNoWait: intervalOf(scores.loss(teacherInstant, instant)),
    interaction: intervalOf(time && speedGain?.minus(time)),
    loopLag: intervalOf(scores.loss(paused, instant)),
    ...(input &&
      policy && {
        input,
        policy,
        limitedByInput: (input.low ?? 0) > 0 && (input.estimate ?? 0) > (margin ?? 0),
      }),
    overclaim: {
      paused: intervalOf(scores.loss(paused, waiting)),
      converted: intervalOf(scores.loss(converted, waiting)),
    },
    ...advise(scores, label, schedule, seen),
    ...(improvement && { improvement, verdict }),
  };
}

function splitSchedule(scores: ScoreView, schedule: string, request: SplitRequest): ScheduleSplit {
  const labels = request.policies.filter((label) => scores.of(label, schedule));
  const intervalOf = intervalsWithin(seenAround(scores, labels, schedule));
  const [firstRows = []] = [TEACHER, ...labels]
    .map((arm) => scores.rows.get(arm)?.get(schedule))
    .filter(Boolean);
  const teacherInstant = scores.of(TEACHER, NO_WAITING);
  return {
    schedule,
    skippedShare: skippedShareOf(firstRows),
    teacher: armScores(scores, TEACHER, schedule, request, intervalOf),
    time: intervalOf(scores.loss(teacherInstant, scores.of(TEACHER, schedule))),
    loopLag: intervalOf(scores.loss(scores.of(TEACHER, PAUSED), teacherInstant)),
    policies: Object.fromEntries(
      labels.map((label) => [label, splitPolicy(scores, label, schedule, request)]),
    ),
  };
}

function findMatchups(scores: ScoreView, { policies, schedules }: SplitRequest): Matchup[] {
  const entries = policies.flatMap((label) =>
    schedules.filter((schedule) => scores.of(label, schedule)).map((schedule) => ({ label, schedule })),
  );
  return entries.flatMap((one, index) =>
    entries.slice(index + 1).flatMap((other) => {
      if (scores.of(one.label, other.schedule) && scores.of(other.label, one.schedule)) return [];
      const lead = scores.lead(scores.of(one.label, one.schedule), scores.of(other.label, other.schedule));
      return {
        policy: one.label,
        schedule: one.schedule,
        rival: other.label,
        rivalSchedule: other.schedule,
        advantage: (lead as Statistic).interval(),
      };
    }),
  );
}

/** Splits each policy's gap to the teacher into time and quality (equation 1 of the paper), and chooses the remedy. */
export function splitRows(rows: readonly EpisodeRow[], request: SplitRequest): SplitAnalysis {
  const { metric, definition, unit, baseline } = request;
  const scores = new Scores(rows, definition, unit);
  const splitsOf = (own: ScoreView): ScheduleSplit[] =>
    request.schedules.map((schedule) => splitSchedule(own, schedule, request));
  const splits = splitsOf(scores);
  const tasks = [...scores.tasks].map(([task, own]) => [
    task,
    { seeds: own.sample.seeds, splits: splitsOf(own) },
  ]);
  return {
    metric,
    definition,
    ...scores.sample,
    boundsCrashes: scores.boundsCrashes,
    ...(baseline !== undefined && { baseline }),
    splits,
    ...(tasks.length > 0 && { tasks: Object.fromEntries(tasks) }),
    matchups: findMatchups(scores, request),
    warnings: splitWarnings(scores, splits),
  };
}
