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

/** The teacher and then the first few policies, on one seed and schedule. A lone policy is set beside itself with no waiting. */
export interface Replay {
  readonly seed: number;
  readonly schedule: string;
  readonly tickMs: number;
  readonly metric: Metric & { readonly name: string };
  /** The policy whose difference from the teacher on this seed is nearest its mean. Without one, it is the first seed. */
  readonly typicalOf: string | null;
  readonly tracks: readonly (Track & { readonly arm: string })[];
}

/** Like a result's rows, it stays out of the JSON. */
export interface ReportData {
  readonly schedules: readonly ScheduleDescription[];
  readonly replay?: Replay | FilmFault;
}

const MAX_POLICIES = 3;

/** Films a typical game, so that nobody picks one that flatters. Undefined for a scene that has nothing to show. */
async function recordReplay(
  session: Session,
  { setup, facts, teacher, arms, seeds, metric, definition, unit }: Experiment,
  rows: readonly EpisodeRow[],
  spec: ScheduleSpec,
): Promise<ReportData["replay"]> {
  const schedule = spec.text;
  const tested = arms
    .filter((arm) => arm.label !== TEACHER && (arm.schedule ?? spec).text === schedule)
    .slice(0, MAX_POLICIES)
    .map(({ label, policies }) => ({ arm: label, policy: policies[0] }));
  const players = (teacher ? [{ arm: TEACHER, policy: teacher }, ...tested] : tested).map((player) => ({
    ...player,
    setup,
    schedule: spec,
  }));
  if (players.length === 1 && schedule !== NO_WAITING)
    players.unshift({
      ...players[0],
      arm: `${players[0].arm} with no waiting`,
      schedule: NO_WAITING_SCHEDULE,
    });
  const pairs = tested
    .slice(0, 1)
    .flatMap(({ arm }) => pairGames(rows, definition, unit, { arm: TEACHER, schedule }, { arm, schedule }))
    .map(({ seed, reference, tested }) => ({ seed, difference: reference - tested }));
  const usual = mean(pairs.map(({ difference }) => difference));
  pairs.sort((one, other) => Math.abs(one.difference - usual) - Math.abs(other.difference - usual));
  const seed = pairs[0]?.seed ?? seeds.first;
  // The episodes have all been played by now, and are not lost for a replay.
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
    tracks.push({ arm: players[index].arm, ...track, ...(track.pictures && { counts }) });
  }
  if (tracks.length === 0) return undefined;
  return {
    seed,
    schedule,
    tickMs: facts.tickMs,
    metric: { ...definition, name: metric },
    typicalOf: pairs.length > 0 ? tested[0].arm : null,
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
): Promise<{ reportData?: ReportData }> {
  const { out, report, films = out !== undefined && report !== undefined } = session.context;
  if (!films) return {};
  return {
    reportData: {
      schedules: await session.runAfresh(describeJob, { schedules, clock: experiment.facts }),
      replay: await recordReplay(session, experiment, rows, replayed),
    },
  };
}
