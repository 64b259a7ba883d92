import { summarizeScene } from "../../experiment/experiment.js";
import { preflight } from "../../experiment/first-seed.js";
import { findGames, limitEpisodes } from "../../experiment/play-trials.js";
import { option } from "../../io/input-error.js";
import { parseDurationMs } from "../../io/quantities.js";
import { countSeeds } from "../../io/seeds.js";
import { sceneLoaderOf } from "../../loaders/scenes.js";
import type { RunContext } from "../../run/context.js";
import { parseOptions } from "../../run/options.js";
import { Session } from "../../run/session.js";
import { parseSchedule } from "../../schedules/schedules.js";
import type { Interval } from "../../stats/interval.js";
import { Scores } from "../../stats/scores.js";
import { findBreakEven, isWorthScanningOn, type ScanPoint } from "../../switch/break-even.js";
import { formatReplies } from "../../switch/kept-replies.js";
import { ArmPlayer, type PlayedArm, type PlayedArms } from "./arms.js";
import { compareArms, gainOf } from "./findings.js";
import { type SwitchOptions, switchOptions } from "./options.js";
import type { SwitchResult } from "./result.js";
import { prepareSwitch, type SwitchSetup } from "./setup.js";
import { commandSceneName, ORACLE } from "./thinker-options.js";

const ARMS = 6;
const LADDER_MS = [100, 200, 350, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000, 40_000, 80_000];

/** Scans upward and never bisects. Stated times are all played; the ladder ends once it has both ends, or gives up. */
async function scanThinkingTimes(
  player: ArmPlayer,
  setup: SwitchSetup,
  { actor, gated, instant }: PlayedArms,
  stated: readonly number[] | undefined,
): Promise<ScanPoint[]> {
  const { definition, unit } = setup.experiment;
  const beside = [...player.rows];
  const gainAt = ({ rows }: PlayedArm): Interval =>
    gainOf(
      new Scores([...actor.rows, ...rows], definition, unit, beside),
      rows[0].arm,
      "actor",
      rows[0].schedule,
    );
  const scan = [{ thinkingMs: 0, gain: gainAt(instant) }];
  for (const thinkingMs of [...new Set(stated ?? LADDER_MS)]
    .filter(Boolean)
    .sort((one, other) => one - other)) {
    if (!stated && !isWorthScanningOn(scan)) break;
    const thinkingTime = parseSchedule(`fixed:${thinkingMs}ms`);
    const arm =
      thinkingTime.text === setup.thinkingTime?.text
        ? gated
        : await player.play(`gated-${thinkingMs}ms`, { thinkingTime });
    scan.push({ thinkingMs, gain: gainAt(arm) });
  }
  return scan;
}

/**
 * Compares the actor alone with a gated thinker and its controls, on the same seeds and schedule, and finds the
 * thinking time at which asking stops paying.
 *
 * @example
 * const { instantGain, timeCost, breakEven } = await runSwitch({ scene: "deadly-corridor", thinkTime: "500ms" });
 */
export async function runSwitch(
  options: SwitchOptions = {},
  context: RunContext = {},
): Promise<SwitchResult> {
  const checked = parseOptions(switchOptions, options);
  checked.scene = commandSceneName(checked.scene);
  const scanMs = checked.scan?.map((text) => parseDurationMs(text, option("scan")));
  return Session.open(context, async (session) => {
    const setup = await prepareSwitch(session, checked);
    const { experiment, actor, thinker } = setup;
    limitEpisodes((ARMS + (scanMs ?? LADDER_MS).length) * countSeeds(experiment.seeds));
    await session.begin(experiment.plan);
    if (thinker.kind === "chat") {
      context.onNotice?.(
        `Each of three arms and each scanned time calls the thinker up to about ${setup.mostThoughts.toLocaleString("en-US")} times. ` +
          "Fewer --seeds, a longer --cool-down or a short --scan make fewer calls.",
      );
    }
    // Finding the games takes a paused arm, which in users' code costs more than all the others.
    const isQuick = !sceneLoaderOf(experiment.setup.scene).isCode;
    const unrepeatable = await preflight(session, experiment, Array(ARMS).fill(actor));

    const player = new ArmPlayer(
      session,
      setup,
      isQuick || experiment.unit === "game" ? await findGames(session, experiment) : new Map(),
    );
    const played = await player.playAll(context.out ? checked.logGames : 0);
    const { warnings, ...comparison } = await session.compute(() => compareArms(played, experiment));
    const scan = await scanThinkingTimes(player, setup, played, scanMs);

    session.attach("decisions.jsonl", played.gated.log);
    if (thinker.kind === "chat" || thinker.kind === "policy")
      session.attach("replies.jsonl", formatReplies(player.replies));
    return {
      ...summarizeScene(experiment),
      metric: experiment.metric,
      definition: experiment.definition,
      actor: actor.arm,
      schedule: actor.schedule.text,
      thinker: {
        name: checked.thinker ?? ORACLE,
        thinkTime: setup.thinkTime,
        errorRate: thinker.kind === "oracle" ? thinker.errorRate : null,
      },
      gate: setup.gate,
      ...comparison,
      breakEven: findBreakEven(scan),
      warnings: [...unrepeatable, ...warnings],
      rows: player.rows,
      reportData: {
        routes: {
          seed: experiment.seeds.first,
          walls: experiment.facts.commands.walls ?? [],
          actor: played.actor.route,
          gated: played.gated.route,
          rule: played.rule.route,
        },
      },
    };
  });
}
