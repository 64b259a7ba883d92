import { pairGames } from "../../stats/game-scores.js";
import { mean } from "../../stats/moments.js";
import { type EpisodeRow, TEACHER } from "../../stats/rows.js";
import type { ReplayJob, Track } from "../jobs/replay.js";
import type { Session } from "../run/session.js";
import type { Experiment } from "./experiment.js";

/** The teacher, if there is one, and then the first few policies, on one seed and schedule. */
export interface Replay {
  readonly seed: number;
  readonly schedule: string;
  readonly tickMs: number;
  /** The policy whose difference from the teacher on this seed is nearest its mean. Without one, it is the first seed. */
  readonly typicalOf: string | null;
  readonly tracks: readonly (Track & { readonly arm: string })[];
}

const MAX_POLICIES = 3;

/** Films a typical game, so that nobody picks one that flatters. Undefined for a scene without a view from above. */
export async function recordReplay(
  session: Session,
  { setup, facts, teacher, arms, seeds, definition, unit }: Experiment,
  rows: readonly EpisodeRow[],
  schedule: string,
): Promise<Replay | undefined> {
  const tested = arms
    .filter((arm) => arm.label !== TEACHER && (arm.schedule ?? schedule) === schedule)
    .slice(0, MAX_POLICIES)
    .map(({ label, policies }) => ({ arm: label, policy: policies[0] }));
  const seats = teacher ? [{ arm: TEACHER, policy: teacher }, ...tested] : tested;
  const pairs = tested
    .slice(0, 1)
    .flatMap(({ arm }) => pairGames(rows, definition, unit, { arm: TEACHER, schedule }, { arm, schedule }))
    .map(({ seed, reference, tested }) => ({ seed, difference: reference - tested }));
  const usual = mean(pairs.map(({ difference }) => difference));
  pairs.sort((one, other) => Math.abs(one.difference - usual) - Math.abs(other.difference - usual));
  const seed = pairs[0]?.seed ?? seeds.first;
  const filmed = await session.run<ReplayJob>(
    "replay",
    seats.map((seat) => ({ ...seat, setup, schedule, seed })),
  );
  const tracks = filmed.flatMap((track, index) => (track ? [{ arm: seats[index].arm, ...track }] : []));
  if (tracks.length === 0) return undefined;
  return { seed, schedule, tickMs: facts.tickMs, typicalOf: pairs.length > 0 ? tested[0].arm : null, tracks };
}
