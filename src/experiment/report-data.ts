// What a page shows beyond a result's figures.

import type { Metric } from "../engine/metric.js";
import { lastLineOf } from "../io/input-error.js";
import { Refusal, type Session } from "../run/session.js";
import type { ScheduleDescription } from "../schedules/description.js";
import { NO_WAITING_SCHEDULE } from "../schedules/schedules.js";
import type { ScheduleSpec } from "../schedules/spec.js";
import { pairGames } from "../stats/game-scores.js";
import { mean } from "../stats/moments.js";
import { type EpisodeRow, NO_WAITING, TEACHER } from "../stats/rows.js";
import { countsOfMetric } from "./count-checks.js";
import type { Experiment } from "./experiment.js";
import { type FilmFault, filmJob, type Track } from "./film-job.js";
import { describeJob } from "./jobs.js";
import { sideOf, type Trial, trialsOf } from "./trial.js";

/** A reference and then the first few policies, on one seed. */
export interface Replay {
  readonly seed: number;
  /** In a suite. */
  readonly task?: string;
  readonly schedule: string;
  readonly tickMs: number;
  readonly metric: Metric & { readonly name: string };
  /**
   * How the seed was chosen: as nearest to the mean difference between the first two tracks, or to the last track's
   * mean score.
   */
  readonly typicalIn: "difference" | "score" | null;
  readonly tracks: readonly (Track & { readonly arm: string })[];
}

/** A trial as a replay names it. */
export type Filmed = Trial & { readonly title: string };

/** Data for the page alone. Like a result's rows, it is left out of the JSON. */
export interface ReportData {
  readonly schedules: readonly ScheduleDescription[];
  readonly replay?: Replay | FilmFault;
}

const MAX_POLICIES = 3;

/** The trials to film: the teacher and the first few policies. A lone policy is shown beside itself at zero latency. */
export function trialsToFilm({ teacher, arms }: Experiment, schedule: ScheduleSpec): Filmed[] {
  const tested = arms.filter(
    (arm) => arm.label !== TEACHER && (arm.schedule ?? schedule).text === schedule.text,
  );
  const cast = [
    ...(teacher ? [{ label: TEACHER, policies: [teacher] }] : []),
    ...tested.slice(0, MAX_POLICIES),
  ].map((arm) => ({ ...trialsOf(arm, [schedule])[0], title: arm.label }));
  if (cast.length !== 1 || schedule.text === NO_WAITING) return cast;
  return [{ ...cast[0], title: `${cast[0].arm} at zero latency`, schedule: NO_WAITING_SCHEDULE }, ...cast];
}

/** Films a typical episode, so that nobody picks one that flatters. Undefined for a scene that has nothing to show. */
async function recordReplay(
  session: Session,
  { setup, task, facts, seeds, metric, definition, unit }: Experiment,
  rows: readonly EpisodeRow[],
  cast: readonly Filmed[],
  schedule: string,
): Promise<ReportData["replay"]> {
  const players = cast.map(({ arm, policy, schedule, rules }) => ({
    ...{ arm, policy, schedule },
    setup: { ...setup, rules: { ...setup.rules, ...rules } },
  }));
  const [reference, tested = reference] = cast.map(sideOf);
  if (!reference) return undefined;
  const paired = pairGames(rows, definition, unit, reference, tested);
  const isPaired = paired.length > 0 && cast.length > 1;
  // Where only the second side was played, its own score stands for the difference.
  const pairs = (isPaired ? paired : pairGames(rows, definition, unit, tested, tested)).map((pair) => ({
    seed: pair.seed,
    difference: isPaired ? pair.reference - pair.tested : pair.tested,
  }));
  const usual = mean(pairs.map(({ difference }) => difference));
  pairs.sort((one, other) => Math.abs(one.difference - usual) - Math.abs(other.difference - usual));
  const seed = pairs[0]?.seed ?? seeds.first;
  // All episodes have been played by now, so a failed replay must not fail the run.
  const film = (player: (typeof players)[number]): Promise<Track | FilmFault | null> =>
    session.runAfresh(filmJob, { ...player, seed }).catch((error) => {
      if (error instanceof Refusal) return { fault: `Playing it again failed: ${lastLineOf(error)}` };
      throw error;
    });
  const filmed = await Promise.all(players.map(film));
  const tracks: Replay["tracks"][number][] = [];
  for (const [index, track] of filmed.entries()) {
    if (track === null || "fault" in track) return track ?? undefined;
    // A Python scene counts whatever is in its info, which is too much for a caption.
    const counts = track.counts.map(
      ([tick, all]) =>
        [tick, Object.fromEntries(countsOfMetric(definition).map((name) => [name, all[name] ?? 0]))] as const,
    );
    tracks.push({ arm: cast[index].title, ...track, ...(track.pictures && { counts }) });
  }
  if (tracks.length === 0) return undefined;
  return {
    seed,
    task,
    schedule,
    tickMs: facts.tickMs,
    metric: { ...definition, name: metric },
    typicalIn: pairs.length === 0 ? null : isPaired ? "difference" : "score",
    tracks,
  };
}

/** To be spread into a result. It is empty, and costs nothing, unless a report will be written. */
export async function gatherReportData(
  session: Session,
  experiment: Experiment,
  rows: readonly EpisodeRow[],
  schedules: readonly ScheduleSpec[],
  replayed = schedules[0],
  cast = trialsToFilm(experiment, replayed),
): Promise<{ reportData?: ReportData }> {
  const { out, report, films = out !== undefined && report !== undefined } = session.context;
  if (!films) return {};
  return {
    reportData: {
      schedules: await session.runAfresh(describeJob, { schedules, clock: experiment.facts }),
      replay: await recordReplay(session, experiment, rows, cast, replayed.text),
    },
  };
}
