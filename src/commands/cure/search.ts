// Combines changes, from the least effort up, until some deployment is as good as the paused score.

import { countSeeds } from "../../io/seeds.js";
import { sum } from "../../stats/moments.js";
import { groupBy, PAUSED } from "../../stats/rows.js";
import { Scores } from "../../stats/scores.js";
import {
  type Board,
  byMerit,
  type Case,
  type Deployment,
  deploymentOf,
  effortOf,
  isAsGood,
} from "./board.js";
import { type Change, deploy, EFFORTS, type Effort, inPartOrder, TODAY } from "./changes.js";

/** Past this many, combinations are first tried on a fifth of the seeds. */
const [MOST_UNSCREENED, MOST_COMBINATIONS] = [6, 48];
const [SCREENED_SHARE, LEAST_SCREENED_SEEDS] = [0.2, 5];
/** How many go on from there for each effort, and how many clients are combined. */
const FINALISTS = 2;

export function isCured(board: Board, own: Case, mostEffort: Effort): boolean {
  const [best] = board.ranked(own, (effort) => EFFORTS.indexOf(effort) <= EFFORTS.indexOf(mostEffort));
  return isAsGood(board.scores, board.scoreOf(own, PAUSED), board.scoreOf(own, best.name));
}

/** Those that go together, and have not been played. */
export function combined(own: Case, lists: readonly (readonly Change[])[]): Deployment[] {
  const found = new Map<string, Deployment>();
  for (const changes of lists) {
    const trials = deploy(own.today.trials, changes, own.circumstances.facts);
    const deployment = trials && deploymentOf(inPartOrder(changes), trials);
    if (deployment && own.played.every(({ name }) => name !== deployment.name))
      found.set(deployment.name, deployment);
  }
  return [...found.values()];
}

/** The changes of one part that were played alone, the best first. */
export function bestOfPart(board: Board, own: Case, part: Change["part"]): Change[] {
  return board
    .ranked(own, () => true)
    .flatMap(({ changes }) => (changes.length === 1 && changes[0].part === part ? changes : []));
}

/** Every way to take at most one change of each part. One that loses alone can be part of the winner, so those stay in. */
function settingCombinations(board: Board, own: Case): Deployment[] {
  const clients = bestOfPart(board, own, "client");
  // The plain client is the one that goes with an alignment and with requests in flight.
  const isKept = (change: Change): boolean =>
    change.part !== "client" ||
    change.name === "client-plain" ||
    clients.slice(0, FINALISTS).includes(change);
  const usable = own.changes.filter(
    (change) => change.effort !== null && change.effort !== "hardware" && isKept(change),
  );
  const lists = [...groupBy(usable, ({ part }) => part).values()].reduce<Change[][]>(
    (all, options) => all.flatMap((list) => [list, ...options.map((option) => [...list, option])]),
    [[]],
  );
  const singles = board.ranked(own, () => true).map(({ name }) => name);
  const place = ({ name }: Change): number => singles.indexOf(singles.includes(name) ? name : TODAY);
  const promise = ({ changes }: Deployment): number => sum(changes.map(place)) / changes.length;
  return combined(
    own,
    lists.filter((list) => list.length > 1),
  )
    .sort(
      (one, other) =>
        Math.max(3, one.changes.length) - Math.max(3, other.changes.length) || promise(one) - promise(other),
    )
    .slice(0, MOST_COMBINATIONS);
}

async function screen(
  { runner }: Board,
  own: Case,
  deployments: readonly Deployment[],
): Promise<Deployment[]> {
  if (deployments.length <= MOST_UNSCREENED) return [...deployments];
  const [{ seeds, definition }] = runner.suite;
  const count = Math.min(
    countSeeds(seeds),
    Math.max(LEAST_SCREENED_SEEDS, Math.ceil(SCREENED_SHARE * countSeeds(seeds))),
  );
  const few =
    count === countSeeds(seeds) ? runner : runner.onSeeds({ ...seeds, last: seeds.first + count - 1 });
  const rows = (await few.play(deployments.flatMap(({ trials }) => trials))).flat();
  const ranked = byMerit(
    await runner.session.compute(() => new Scores(rows, definition)),
    own.label,
    deployments,
  );
  const finalists = [...groupBy(ranked, effortOf).values()].flatMap((group) => group.slice(0, FINALISTS));
  own.screened += deployments.length - finalists.length;
  return finalists;
}

export async function playMore(board: Board, own: Case, deployments: readonly Deployment[]): Promise<void> {
  if (deployments.length === 0) return;
  own.played.push(...deployments);
  await board.update();
}

export async function combineSettings(board: Board, own: Case): Promise<void> {
  if (!isCured(board, own, "setting"))
    await playMore(board, own, await screen(board, own, settingCombinations(board, own)));
}

/** The best speed-up, and its smaller step, beside the best deployment that needs no forecaster or hardware. */
export async function combineHardware(board: Board, own: Case): Promise<void> {
  const [best] = bestOfPart(board, own, "speed");
  if (!best || isCured(board, own, "hardware")) return;
  const speeds = own.changes.filter(
    ({ name }) => name === best.name || name === best.name.replace("4x", "2x"),
  );
  const bases = (["setting", "throughput"] as const).flatMap((wanted) =>
    board.ranked(own, (effort) => effort === wanted || effort === "none").slice(0, 1),
  );
  await playMore(
    board,
    own,
    combined(
      own,
      bases.flatMap(({ changes }) => speeds.map((speed) => [...changes, speed])),
    ),
  );
}
