import { isDeepStrictEqual } from "node:util";
import { formatPolicy } from "../../catalog/arms.js";
import { isName } from "../../catalog/specs.js";
import { InputError } from "../../io/input-error.js";
import { formatDuration } from "../../io/quantities.js";
import { countSeeds } from "../../io/seeds.js";
import { sum } from "../../stats/moments.js";
import { groupBy, NO_WAITING } from "../../stats/rows.js";
import type { IdleJob } from "../jobs/idle.js";
import type { RehearseJob } from "../jobs/rehearse.js";
import type { Session } from "../run/session.js";
import { type Cell, countsOfMetric, limitEpisodes } from "./cells.js";
import type { Experiment } from "./experiment.js";
import { idleLimit } from "./floor.js";

/** A run that is expected to take longer than this says so first. */
const LONG_RUN_MS = 30_000;
/** How long a quick policy plays before its pace is believed. */
const WARM_UP_MS = 400;
const ADVICE =
  "Nor can a probe show that its weights stay the same. Take all randomness from the seed, and keep no state from one episode to the next.";

/** Says which of the metric's counts the scene lacks, if any. */
export function metricFault(
  { setup, definition, facts }: Experiment,
  counted: ReadonlySet<string>,
): string | undefined {
  const missing = countsOfMetric(definition).find((name) => !counted.has(name));
  const known = [...new Set([...Object.keys(facts.metrics), "ticks", ...counted])].filter(
    (name) => name !== missing,
  );
  return missing && `--metric: ${setup.scene.name} has no "${missing}". It has ${known.join(", ")}.`;
}

/** A server's model is in no plan, and nor is what a run of version 1 loaded. Their first episode is in the journal. */
async function refuseDrift(
  session: Session,
  input: RehearseJob["input"],
  probed?: RehearseJob["output"],
): Promise<void> {
  const before = session.recall<RehearseJob>("rehearse", input);
  if (!before?.repeats) return;
  const now = probed ?? (await session.runAfresh<RehearseJob>("rehearse", input));
  if (!now.repeats || JSON.stringify(now.outcome) === JSON.stringify(before.outcome)) return;
  throw new InputError(
    `${formatPolicy(input.policy)} plays seed ${input.seeds.first} differently than when the run in ${session.context.out} began, so it or the scene ` +
      "has changed. Undo that, or choose another --out.",
  );
}

/** One policy's first seed, and how many episodes it has to play. */
type Rehearsal = RehearseJob["output"] & { readonly input: RehearseJob["input"]; readonly episodes: number };

async function announceLongRun(session: Session, rehearsals: readonly Rehearsal[]): Promise<void> {
  const total = (each: (rehearsal: Rehearsal) => number, all = rehearsals): number =>
    sum(all.map((one) => one.episodes * each(one)));
  const durationMs = (all: readonly Rehearsal[]): number =>
    total(({ episodeMs }) => episodeMs, all) / session.threads;
  if (!session.context.onNotice || durationMs(rehearsals) <= LONG_RUN_MS) return;
  const warmed = await Promise.all(
    rehearsals.map(async (cold) =>
      cold.episodeMs > WARM_UP_MS
        ? cold
        : {
            ...cold,
            ...(await session.runAfresh<RehearseJob>("rehearse", { ...cold.input, warmUpMs: WARM_UP_MS })),
          },
    ),
  );
  if (durationMs(warmed) <= LONG_RUN_MS) return;
  const calls = total(({ outcome }) => outcome.decisions).toLocaleString("en-US", {
    maximumSignificantDigits: 2,
  });
  session.context.onNotice(
    `Playing ${total(() => 1).toLocaleString("en-US")} episodes makes about ${calls} policy calls, ` +
      `and takes about ${formatDuration(durationMs(warmed))}.`,
  );
}

async function repeatWarnings(
  session: Session,
  { setup, seeds }: Experiment,
  rehearsals: readonly Rehearsal[],
): Promise<string[]> {
  const unsteady = rehearsals.filter(({ repeats }) => !repeats);
  if (unsteady.length === 0) return [];
  // With the same actions twice, a difference is the scene's.
  const maxTicks = idleLimit(rehearsals.map(({ outcome }) => outcome));
  const idling = { setup, seeds: { first: seeds.first, last: seeds.first }, maxTicks, fingerprint: true };
  const idle = (): Promise<IdleJob["output"]> => session.runAfresh<IdleJob>("idle", idling);
  const twice = `does not repeat: seed ${seeds.first} gave two different episodes`;
  if (!isDeepStrictEqual(await idle(), await idle())) {
    return [
      `The scene ${twice} with the same actions. The arms then do not meet the same games, so pairing by seed removes ` +
        `no noise, intervals are wider, and another run gives other figures. ${ADVICE}`,
    ];
  }
  return unsteady.map(
    ({ input: { arm } }) =>
      `${arm} ${twice}. Its arms are still paired on the same starts and schedules, but its own noise widens the ` +
      `intervals, and another run gives other figures. ${ADVICE}`,
  );
}

/**
 * Plays the first seed twice with each policy before the real run. It refuses a metric that the scene does not count,
 * announces a long run, and returns a warning for whatever does not repeat.
 */
export async function rehearse(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
): Promise<string[]> {
  const { setup, seeds, probed } = experiment;
  limitEpisodes(cells.length * countSeeds(seeds));
  const groups = [...groupBy(cells, ({ policy }) => formatPolicy(policy)).values()];
  const inputs = groups.map(([{ arm, policy }]) => ({ setup, arm, policy, schedule: NO_WAITING, seeds }));
  const rehearsals = await Promise.all(
    inputs.map(async (input, index): Promise<Rehearsal> => {
      const known = probed.get(formatPolicy(input.policy));
      await refuseDrift(session, input, known);
      const output = known ?? (await session.run<RehearseJob>("rehearse", [input]))[0];
      return { ...output, input, episodes: groups[index].length * countSeeds(seeds) };
    }),
  );

  const fault = metricFault(
    experiment,
    new Set(rehearsals.flatMap(({ outcome }) => Object.keys(outcome.counts))),
  );
  // A bundled scene always has all its counts. A user's may have some only in other episodes.
  if (fault && isName(setup.scene.name)) throw new InputError(fault);
  if (fault)
    session.context.onNotice?.(`${fault} That is on the first seed; the run fails if no other has it.`);
  await announceLongRun(session, rehearsals);
  return repeatWarnings(session, experiment, rehearsals);
}
