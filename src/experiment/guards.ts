import { policyLoaderOf } from "../loaders/policies.js";
import type { Session } from "../run/session.js";
import type { EpisodeRow } from "../stats/rows.js";
import { type Cell, type Played, playCells } from "./cells.js";
import type { Experiment } from "./experiment.js";
import { checkMargin } from "./margin.js";
import { metricFault, preflight } from "./preflight.js";

/** Chunks change what waiting costs, so arms that differ in them do not share a time component. */
function chunkWarnings({ rows, chunking }: Played): string[] {
  const plain = new Set(rows.map(({ arm }) => arm).filter((arm) => !chunking.has(arm)));
  if (chunking.size === 0 || plain.size === 0) return [];
  return [
    `Only ${[...chunking].join(" and ")} answered in chunks, and ${[...plain].join(" and ")} did not. ` +
      "Chunks change what waiting costs, so differences between these arms include the effect of chunking.",
  ];
}

/** Plays an experiment's main cells, with the checks that go before and after. */
export async function playGuarded(
  session: Session,
  experiment: Experiment,
  cells: readonly Cell[],
  gameOf?: ReadonlyMap<number, number>,
): Promise<{ rows: EpisodeRow[]; warnings: string[] }> {
  const unrepeatable = await preflight(session, experiment, cells);
  if (unrepeatable.length === 0 && !cells.some(({ policy }) => policyLoaderOf(policy).isServer))
    session.expectSameEpisodes();
  const played = await playCells(session, experiment, cells, gameOf);
  const fault = metricFault(experiment, played.counted);
  if (fault) throw fault;
  checkMargin(experiment.definition, experiment.givenMargin, played.rows);
  return { rows: played.rows, warnings: [...unrepeatable, ...chunkWarnings(played)] };
}
