import type { z } from "zod";
import { commandSceneName } from "../catalog/command-scenes.js";
import { scheduleFile } from "../catalog/schedule-spec.js";
import { resolveTiming, scheduleNotes } from "../catalog/schedules.js";
import type { ThinkerSpec } from "../catalog/thinkers.js";
import { gapTicks } from "../emulator/gaps.js";
import { InputError } from "../io/input-error.js";
import { parseDurationMs } from "../io/quantities.js";
import { countSeeds } from "../io/seeds.js";
import type { Interval } from "../stats/interval.js";
import { NO_WAITING, TEACHER, totalOf } from "../stats/rows.js";
import { Scores } from "../stats/scores.js";
import { sampleWarnings } from "../stats/split-warnings.js";
import { findBreakEven, type ScanPoint } from "../switch/break-even.js";
import { TRIGGERS } from "../switch/gate.js";
import { formatReplies, readReplies } from "../switch/kept-replies.js";
import { PAPER_GAME_MS, scaleWindows } from "../switch/windows.js";
import { cellsOf, findGames, limitEpisodes } from "./experiment/cells.js";
import { type Experiment, prepareExperiment, summarizeScene } from "./experiment/experiment.js";
import { rehearse } from "./experiment/guards.js";
import type { InspectCommandsJob } from "./jobs/inspect-commands.js";
import type { RunContext } from "./run/context.js";
import { parseOptions } from "./run/options.js";
import { createPlan, pathsOf } from "./run/plan.js";
import { Session } from "./run/session.js";
import { ArmPlayer, type PlayedArm } from "./switch/arms.js";
import { type SwitchOptions, switchOptions } from "./switch/options.js";
import type { SwitchArm, SwitchResult } from "./switch/result.js";
import { ORACLE, thinkerOf } from "./switch/thinker-options.js";

const MEASURED = "measured";
const ARMS = 6;
const LADDER_MS = [100, 200, 350, 500, 750, 1000, 1500, 2000, 3000, 5000, 10_000, 20_000, 40_000, 80_000];
/** The random gate may think this much more or less often than the triggers before a warning says so. */
const RATE_TOLERANCE = 1.2;

/** A thinking time as the schedule whose gaps it takes, or null where it is measured. */
function thinkingSchedule(text: string, thinker: ThinkerSpec): string | null {
  if (text.toLowerCase() !== MEASURED)
    return /^latency:/i.test(text) ? text : `fixed:${parseDurationMs(text, "--think-time")}ms`;
  if (thinker.kind !== "oracle") return null;
  throw new InputError("--think-time: the oracle has no time to measure. State one, such as 1s.");
}

function gateOf(
  options: z.output<typeof switchOptions>,
  gameMs: number,
  tickMs: number,
): SwitchResult["gate"] {
  const {
    mode,
    unsureBelow,
    commit,
    minHold = "0",
    coolDown,
    windowScale = gameMs / PAPER_GAME_MS,
  } = options;
  const ticksOf = (text: string, flag: string): number => {
    const durationMs = parseDurationMs(text, flag);
    return durationMs && gapTicks(durationMs, tickMs);
  };
  const windows = {
    ...scaleWindows(windowScale, tickMs),
    ...(coolDown !== undefined && { coolDown: ticksOf(coolDown, "--cool-down") }),
  };
  const triggers = TRIGGERS.filter((trigger) => options.triggers.includes(trigger));
  return {
    mode,
    triggers,
    unsureBelow,
    commit,
    minHoldTicks: ticksOf(minHold, "--min-hold"),
    windowScale,
    windows,
  };
}

/** How much better one arm did than another, paired by game. */
function gainOf(scores: Scores, arm: string, over: string, schedule: string): Interval {
  return scores.loss(scores.of(arm, schedule), scores.of(over, schedule))?.interval() as Interval;
}

function summarizeArm({ rows, causes }: PlayedArm, scores: Scores, tickMs: number): SwitchArm {
  const [{ arm, schedule }] = rows;
  const total = (count: string): number => totalOf(rows, count);
  return {
    score: scores.of(arm, schedule)?.interval() as Interval,
    gain: gainOf(scores, arm, "actor", schedule),
    thoughts: total("thoughts"),
    thoughtsPerMinute: (60_000 * total("thoughts")) / (total("ticks") * tickMs),
    failedThoughts: total("failedThoughts"),
    guidedShare: total("guided") / total("decisions"),
    overriddenShare: total("overridden") / total("decisions"),
    ...causes,
  };
}

function armWarnings({ gated, instant, random }: SwitchResult["arms"]): string[] {
  const rates = [gated.thoughtsPerMinute, random.thoughtsPerMinute];
  const failing = [gated, instant, random].find(({ failedThoughts }) => failedThoughts > 0);
  return [
    gated.thoughts === 0 && "The gate never opened, so the gated arm is the actor alone.",
    failing !== undefined &&
      `${failing.failedThoughts} of ${failing.thoughts} thoughts failed and gave no plan, while the actor played on. The first: ${failing.firstError}`,
    instant.thoughts > instant.failedThoughts &&
      instant.guidedShare === 0 &&
      "Every plan ended before it could apply. If requests are further apart than a plan holds, raise --min-hold or --window-scale.",
    Math.max(...rates) > RATE_TOLERANCE * Math.min(...rates) &&
      `The random gate opened ${rates[1].toFixed(1)} times a minute and the triggers ${rates[0].toFixed(1)}, so the two are not alike in cost.`,
  ].filter((warning) => warning !== false);
}

/** Scans upward and never bisects. Stated times are all played; the ladder ends once asking no longer pays. */
async function scanThinkingTimes(
  { definition }: Experiment,
  actor: PlayedArm,
  instant: PlayedArm,
  play: (thinkingMs: number) => Promise<PlayedArm>,
  stated: readonly number[] | undefined,
): Promise<ScanPoint[]> {
  const gainAt = ({ rows }: PlayedArm): Interval =>
    gainOf(new Scores([...actor.rows, ...rows], definition), rows[0].arm, "actor", rows[0].schedule);
  const scan = [{ thinkingMs: 0, gain: gainAt(instant) }];
  for (const thinkingMs of [...new Set(stated ?? LADDER_MS)]
    .filter(Boolean)
    .sort((one, other) => one - other)) {
    const pays = (scan[0].gain.low ?? 0) > 0 && (scan[scan.length - 1].gain.estimate ?? 0) > 0;
    if (!stated && !pays) break;
    scan.push({ thinkingMs, gain: gainAt(await play(thinkingMs)) });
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
  return Session.open(context, async (session) => {
    // check the input
    const experiment = await prepareExperiment(session, "switch", checked);
    const { setup, facts, teacher, seeds, metric, definition, plan } = experiment;
    const [{ gameMs }] = await session.run<InspectCommandsJob>("inspect-commands", [{ scene: setup.scene }]);
    const cells = experiment.arms.flatMap((arm) =>
      cellsOf(arm, arm.schedule ? [arm.schedule] : experiment.schedules),
    );
    if (cells.length > 1) throw new InputError("switch takes one actor as --policy, and one schedule.");
    const [{ arm: label, policy, schedule }] = cells;
    const thinker = thinkerOf(checked, teacher);
    const { thinkTime = thinker.kind === "oracle" ? "1s" : MEASURED } = checked;
    const thinkingTime = thinkingSchedule(thinkTime, thinker);
    if (thinkingTime) {
      resolveTiming(thinkingTime, facts);
      session.note(...scheduleNotes(thinkingTime));
    }
    const kept = thinker.kind === "replay" ? readReplies(thinker.path) : [];
    const gate = gateOf(checked, gameMs, facts.tickMs);
    const scanMs = checked.scan?.map((text) => parseDurationMs(text, "--scan"));
    limitEpisodes((ARMS + (scanMs ?? LADDER_MS).length) * countSeeds(seeds));
    const paths = pathsOf([thinker.kind === "replay" ? thinker.path : undefined, scheduleFile(thinkTime)]);
    const { files } = createPlan("switch", {}, paths);
    await session.begin({
      ...plan,
      options: { ...plan.options, thinkTime },
      files: { ...plan.files, ...files },
    });

    // play
    if (thinker.kind === "chat") {
      const calls = Math.ceil(gameMs / facts.tickMs / (gate.windows.coolDown || 1)) * countSeeds(seeds);
      context.onNotice?.(
        `Each of three arms and each scanned time calls the thinker up to about ${calls.toLocaleString("en-US")} times. ` +
          "Fewer --seeds, a longer --cool-down or a short --scan make fewer calls.",
      );
    }
    const unrepeatable = await rehearse(session, experiment, Array(ARMS).fill(cells[0]));
    const gameOf = await findGames(session, experiment);
    const troupe = { actor: policy, schedule, rules: gate, thinker, isSerial: thinkingTime === null, gameOf };
    const player = new ArmPlayer(session, experiment, troupe, kept);
    const { mode } = gate;
    const actor = await player.play("actor", { mode: "off", thinkingTime });
    const gated = await player.play("gated", {
      mode,
      thinkingTime,
      logGames: context.out ? checked.logGames : 0,
    });
    const chance = totalOf(gated.rows, "thoughts") / (totalOf(gated.rows, "gateChecks") || 1);
    const played = {
      actor,
      gated,
      instant: await player.play("instant", { mode, thinkingTime: NO_WAITING }),
      rule: await player.play("rule", { mode: "rule", thinkingTime }),
      random: await player.play("random", { mode, thinkingTime, chance }),
      ...(teacher && { teacher: await player.play(TEACHER, { policy: teacher, mode: "off", thinkingTime }) }),
    };
    const scores = new Scores(player.rows, definition);
    const playAt = async (thinkingMs: number): Promise<PlayedArm> =>
      `fixed:${thinkingMs}ms` === thinkingTime
        ? gated
        : player.play(`gated-${thinkingMs}ms`, { mode, thinkingTime: `fixed:${thinkingMs}ms` });
    const scan = await scanThinkingTimes(experiment, actor, played.instant, playAt, scanMs);

    // report
    session.attach("decisions.jsonl", gated.log);
    if (thinker.kind === "chat") session.attach("replies.jsonl", formatReplies(player.replies));
    const arms = Object.fromEntries(
      Object.entries(played).map(([name, arm]) => [name, summarizeArm(arm, scores, facts.tickMs)]),
    ) as SwitchResult["arms"];
    return {
      ...summarizeScene(experiment),
      metric,
      definition,
      ...scores.sample,
      actor: label,
      schedule,
      thinker: {
        name: checked.thinker ?? ORACLE,
        thinkTime,
        errorRate: thinker.kind === "oracle" ? thinker.errorRate : null,
      },
      gate,
      arms,
      instantGain: arms.instant.gain,
      timeCost: gainOf(scores, "instant", "gated", schedule),
      netGain: arms.gated.gain,
      overRandom: gainOf(scores, "gated", "random", schedule),
      overRule: gainOf(scores, "gated", "rule", schedule),
      breakEven: findBreakEven(scan),
      warnings: [...unrepeatable, ...sampleWarnings(scores.sample), ...armWarnings(arms)],
      rows: player.rows,
    };
  });
}
