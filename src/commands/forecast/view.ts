import { suiteOptions } from "../../experiment/suite.js";
import { listOf } from "../../io/quantities.js";
import { parseScene, runsInPython } from "../../loaders/scenes.js";
import { axisLabel, GREEN } from "../../report/charts.js";
import { grouped, MetricFormat, percent, plural, runFacts } from "../../report/numbers.js";
import { present, table, type View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { definedOrNull, isAboveZero } from "../../stats/interval.js";
import { liveOptions } from "../live/setup.js";
import { nextRun } from "../next.js";
import type { ForecastResult } from "./forecast.js";

/** Under this share of the error of no forecast, a forecast is not what holds the policy back. */
const ACCURATE_SHARE = 0.25;
const MOST_OF_THE_LOSS = 0.8;

const STOPS: Readonly<Record<ForecastResult["stop"], string>> = {
  recovered: "the loss was recovered",
  exact: "the forecast was nearly exact",
  "no-progress": "further rounds did not help",
  ticks: "it reached --ticks",
  rounds: "it reached its last round",
};

/** What a forecaster that fell short suggests. */
function diagnose({
  rounds,
  keptRound,
  passedThrough,
  rollout,
  longestGap,
  stop,
  delayTicks,
  rows,
}: ForecastResult): string[] {
  const { errorShare } = rounds[keptRound - 1];
  const isAccurate = errorShare !== null && errorShare < ACCURATE_SHARE;
  return present(
    errorShare !== null &&
      `The forecast's error is ${percent(errorShare, 0)} of the error of using the late observation unchanged.`,
    !isAccurate && "The observation may hide part of the state, or the scene may be random.",
    passedThrough.length > 0 &&
      `Pictures and text (${listOf(passedThrough)}) are not forecast, so a policy that relies on them is still late.`,
    isAccurate &&
      longestGap > 1 &&
      rollout === undefined &&
      !rows?.some(({ chunks }) => chunks) &&
      "The policy may need to decide more often than one request at a time allows. If the latency is in sensors or transport, and not in the model, try --rollout.",
    isAccurate && longestGap > 1 && "If the latency varies, add pad= to the schedule.",
    isAccurate && `No forecaster can act in the ${plural(delayTicks, "tick")} before the first answer.`,
    stop === "ticks" && "More --ticks may help.",
  );
}

export function forecastView(result: ForecastResult, context?: RunContext): View {
  const { label, schedule, paused, before, after, loss, gain, recovered, rounds, keptRound, rollout } =
    result;
  const format = new MetricFormat(result.definition, [paused, before, after]);
  const [was, is, best] = [before, after, paused].map((score) => format.score({ ...score, low: null }));
  const helps = isAboveZero(gain);
  const verdict = helps
    ? `The forecaster takes ${label} from ${was} to ${is} on ${schedule}, against ${best} paused${recovered === null ? "" : `, and so recovers ${percent(recovered, 0)} of the loss`}.`
    : `The forecaster makes no significant difference: ${label} scores ${is} with it and ${was} without it on ${schedule}, against ${best} paused.`;
  const scores = { Paused: paused, "Without the forecaster": before, "With the forecaster": after };
  const summary = table([
    ["", axisLabel("Score", format.scoreUnit)],
    ...Object.entries(scores).map(([name, score]) => [name, format.plain(score)]),
    ["Gain", format.plain(gain)],
  ]);
  const progress = rounds.map(({ ticks, score, errorShare }, index) => [
    `${index + 1}${index + 1 === keptRound ? " (kept)" : ""}`,
    grouped(ticks),
    format.plain({ estimate: definedOrNull(score), low: null, high: null }),
    percent(errorShare, 0),
  ]);
  const own = {
    ...result.plan.options,
    policy: result.policy,
    seeds: "1..10",
    observationDelay: result.plan.options.observationDelay || undefined,
  };
  const isInPython = runsInPython(parseScene(result.scene));
  return {
    facts: [
      ...runFacts(result),
      `${result.file} looks ${plural(result.delayTicks, "tick")} ahead. Training stopped after ${plural(rounds.length, "round")}, since ${STOPS[result.stop]}.`,
    ],
    summary: [summary],
    sections: [
      {
        title: "Scores on unseen seeds",
        blocks: [
          {
            name: "scores",
            title: `${label} on ${schedule}`,
            chart: {
              rows: Object.entries(scores).map(([name, interval]) => ({
                label: name,
                interval,
                note: format.score(interval),
                colour: GREEN,
              })),
              axis: axisLabel(result.metric, format.scoreUnit),
            },
          },
          summary,
        ],
      },
      {
        title: "Training",
        blocks: [table([["Round", "Ticks played", "Validation score", "Forecast error"], ...progress])],
      },
    ],
    findings: [
      present(
        verdict,
        !isAboveZero(loss) && "The latency has no significant cost here.",
        ...(isAboveZero(loss) && (!helps || (recovered ?? 0) < MOST_OF_THE_LOSS) ? diagnose(result) : []),
      ),
      present(
        rollout &&
          `A rollout makes ${plural(rollout, "policy call")} for each request, so this score holds only where the latency is in sensors or transport, and not in the model.`,
        helps && "The forecaster has learnt the simulator, and the real system may differ.",
      ),
    ].filter((finding) => finding.length > 0),
    next: helps
      ? {
          words: isInPython ? "Next, check it on the wall clock" : "Next, play it",
          command: withPython(
            isInPython
              ? commandLine("live", liveOptions, { ...own, impose: schedule })
              : commandLine("play", suiteOptions, own),
            context,
          ),
        }
      : nextRun("cure", result.plan, {}, context),
  };
}
