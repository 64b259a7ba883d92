import { axisLabel, BLUE, GREEN, GREY, VERMILION } from "../../report/charts.js";
import {
  describeSample,
  describeTiming,
  fixed,
  grouped,
  MetricFormat,
  milliseconds,
  millisecondsDown,
  millisecondsUp,
  percent,
} from "../../report/numbers.js";
import { type Cells, type Finding, type PlotBlock, present, table, type View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import type { Interval } from "../../stats/interval.js";
import { nextRun } from "../next.js";
import { switchOptions } from "./options.js";
import type { SwitchResult } from "./result.js";
import { routeBlocks } from "./routes.js";

const ARM_NAMES: Readonly<Record<keyof SwitchResult["arms"], string>> = {
  actor: "Actor alone",
  gated: "Gated thinker",
  instant: "Instant thinker",
  rule: "Rule control",
  random: "Random gate",
  teacher: "Teacher alone",
};

const ARM_MEANINGS: typeof ARM_NAMES = {
  actor: "the fast policy, which answers every request.",
  gated:
    "the actor, and a slow thinker that is asked when a trigger opens the gate. The world runs on meanwhile.",
  instant: "the same, if thinking took no time.",
  rule: "the same gate with no thinker. It explores, or keeps to the actor's choice.",
  random: "the same thinker, asked as often but at random.",
  teacher: "the teacher in the actor's place.",
};

/** One digit more than the scores need, since the differences are often small. */
function switchFormat({ definition, arms }: SwitchResult): MetricFormat {
  const tenths = Object.values(arms).map(({ score }) => ({ ...score, estimate: (score.estimate ?? 0) / 10 }));
  return new MetricFormat(definition, tenths);
}

function describeThinker({ thinker: { name, thinkTime, errorRate } }: SwitchResult): string {
  return `${name}${errorRate ? ` with ${percent(errorRate, 0)} errors` : ""}, thinking time ${thinkTime}`;
}

function verdictOf({ low, high }: Interval): string {
  if (low === null || high === null)
    return "There are too few seeds to tell whether asking the thinker helps";
  return low > 0
    ? "Asking the thinker helps"
    : high < 0
      ? "Asking the thinker lowers the score"
      : "Asking the thinker makes no significant difference";
}

function neverAnswered({ arms: { gated } }: SwitchResult): boolean {
  return gated.thoughts > 0 && gated.failedThoughts === gated.thoughts;
}

export function describeOutcome(result: SwitchResult): Finding {
  const format = switchFormat(result);
  if (neverAnswered(result)) return ["The thinker never gave a usable answer, so its effect is unknown."];
  return [
    `${verdictOf(result.netGain)}: the gated thinker gains ${format.difference(result.netGain)} in ${result.metric}.`,
    `An instant thinker gains ${format.difference(result.instantGain)}, and thinking time takes back ${format.difference(result.timeCost)}.`,
  ];
}

function describeBreakEven(result: SwitchResult): string {
  const { end, stopsPayingMs, surelyPaysUpToMs, scan } = result.breakEven;
  if (neverAnswered(result)) return "There is no break-even thinking time.";
  if (end === "undecided") return "Without intervals there is no break-even thinking time.";
  if (end === "never-pays")
    return "There is no break-even thinking time, since even an instant thinker brings no significant gain.";
  const sure = surelyPaysUpToMs
    ? `The gain is significant up to a thinking time of ${millisecondsDown(surelyPaysUpToMs)}`
    : "The gain is significant for an instant thinker";
  if (stopsPayingMs !== null) return `${sure}, and is gone at ${millisecondsUp(stopsPayingMs)}.`;
  if (end === "beyond-range") return `${sure}, the longest that was scanned.`;
  const longest = millisecondsDown(scan[scan.length - 1].thinkingMs);
  return `${sure}. Longer times, up to ${longest}, are inconclusive.`;
}

function describeGate(result: SwitchResult): string | undefined {
  const { overRandom, arms } = result;
  if (
    overRandom.low === null ||
    overRandom.high === null ||
    arms.gated.thoughts === 0 ||
    neverAnswered(result)
  )
    return undefined;
  const standing =
    overRandom.low > 0
      ? "beats"
      : overRandom.high < 0
        ? "does worse than"
        : "does not differ significantly from";
  return `The gate ${standing} one that opens at random: the difference is ${switchFormat(result).difference(overRandom)}.`;
}

function listCounts(counts: Readonly<Partial<Record<string, number>>>): string {
  return Object.entries(counts)
    .sort(([, one = 0], [, other = 0]) => other - one)
    .map(([name, times = 0]) => `${name} ${grouped(times)}`)
    .join(", ");
}

function armCells(result: SwitchResult): Cells {
  const format = switchFormat(result);
  const arms = Object.entries(result.arms).map(([name, arm]) => [
    ARM_NAMES[name as keyof typeof ARM_NAMES],
    format.plain(arm.score),
    name === "actor" ? "" : format.plain(arm.gain),
    ...(arm.thoughts > 0
      ? [fixed(arm.thoughtsPerMinute, 1), percent(arm.guidedShare), percent(arm.overriddenShare)]
      : ["", "", ""]),
  ]);
  return [["", "Score", "Gain", "Opens/min", "Guided", "Overridden"], ...arms];
}

/** About the gated thinker. It has no header. */
function gatedCells(result: SwitchResult): Cells {
  const format = switchFormat(result);
  const { gated } = result.arms;
  return [
    ["Gain over the random gate", format.difference(result.overRandom)],
    ["Gain over the rule control", format.difference(result.overRule)],
    ["Why the gate opened", listCounts(gated.reasons)],
    ["Why plans ended", listCounts(gated.planEnds)],
    ["Why thoughts failed", listCounts(gated.failures)],
    ["Asked a second time", gated.fallbacks > 0 ? grouped(gated.fallbacks) : ""],
  ].filter(([, text]) => text);
}

function scanCells(result: SwitchResult): Cells {
  const format = switchFormat(result);
  const times = result.breakEven.scan.map(({ thinkingMs, gain }) => [
    thinkingMs ? milliseconds(thinkingMs) : "instant",
    format.plain(gain),
  ]);
  return [["Thinking time", "Gain"], ...times];
}

function factsOf(result: SwitchResult): string[] {
  const { scene, metric, actor, schedule, timing, gate } = result;
  const { mode, triggers, commit, windowScale, windows } = gate;
  return [
    `${scene}: ${metric}, ${describeSample(result)}`,
    describeTiming(timing),
    `actor ${actor} on ${schedule}; thinker ${describeThinker(result)}`,
    `mode ${mode}${commit ? " with commitment" : ""}; triggers ${[...triggers, ...present(gate.judge && "learned")].join(", ") || "none"}; ` +
      present(
        gate.noFrames && "no frames; ",
        gate.basics && "basics; ",
        gate.noRepeats && "no repeats; ",
      ).join("") +
      `windows × ${Number(windowScale.toPrecision(2))}, cool-down ${milliseconds(Math.round(windows.coolDown * timing.tickMs))}`,
  ];
}

function scanPlot({ breakEven, arms: { gated }, thinker, timing }: SwitchResult, yAxis: string): PlotBlock {
  const { scan, surelyPaysUpToMs, stopsPayingMs } = breakEven;
  const meanMs = (timing.tickMs * (gated.thinkingTicks ?? Number.NaN)) / gated.thoughts;
  const headline =
    meanMs > 0
      ? [
          {
            label: `as in the verdict: ${thinker.thinkTime}`,
            colour: VERMILION,
            runs: [[{ x: meanMs, ...gated.gain }]],
          },
        ]
      : [];
  const runs = [scan.map(({ thinkingMs, gain }) => ({ x: thinkingMs, ...gain }))];
  const xRules = [
    ...(surelyPaysUpToMs
      ? [
          {
            at: surelyPaysUpToMs,
            label: `a significant gain up to ${millisecondsDown(surelyPaysUpToMs)}`,
            colour: GREEN,
          },
        ]
      : []),
    ...(stopsPayingMs === null
      ? []
      : [{ at: stopsPayingMs, label: `no gain at ${millisecondsUp(stopsPayingMs)}`, colour: GREY }]),
  ];
  return {
    name: "break-even",
    title: "Gain against thinking time",
    caption: "Over the actor alone, with 95% intervals.",
    chart: {
      series: [{ label: "scanned", colour: BLUE, runs }, ...headline],
      xAxis: "thinking time (ms)",
      yAxis,
      xRules,
    },
  };
}

export function switchView(result: SwitchResult, context?: RunContext): View {
  const format = switchFormat(result);
  const axis = axisLabel(`gain in ${result.metric}`, format.differenceUnit);
  const rows = Object.entries(result.arms)
    .filter(([name]) => name !== "actor")
    .map(([name, { gain }]) => ({
      label: ARM_NAMES[name as keyof typeof ARM_NAMES],
      interval: gain,
      colour: name === "gated" ? BLUE : GREY,
      note: format.plain(gain),
    }));
  const arms = [
    {
      name: "arms",
      title: "Each variant against the actor alone",
      caption: "Paired differences with 95% intervals. The grey rows are controls.",
      chart: { rows, axis },
    },
    table(armCells(result)),
    table(gatedCells(result), { caption: "The gated thinker", headRows: 0, textColumns: 2 }),
  ];
  const scan = [scanPlot(result, axis), table(scanCells(result), { textColumns: 0 })];
  return {
    facts: factsOf(result),
    schedules: [result.schedule],
    summary: [table(armCells(result).map((row) => row.slice(0, 3)))],
    terms: Object.entries(ARM_NAMES)
      .filter(([name]) => name in result.arms)
      .map(([name, term]) => [term, ARM_MEANINGS[name as keyof typeof ARM_NAMES]]),
    next:
      result.breakEven.end === "never-pays"
        ? nextRun("cure", result.plan, {}, context)
        : {
            words: `Next, try it ${result.gate.commit ? "without" : "with"} commitment`,
            command: withPython(
              commandLine("switch", switchOptions, { ...result.plan.options, commit: !result.gate.commit }),
              context,
            ),
          },
    sections: [
      { title: "What asking gains", blocks: arms },
      {
        title: "One episode on the map",
        details: () => (result.reportData ? routeBlocks(result.reportData.routes, result.timing.tickMs) : []),
      },
      { title: "How long thinking may take", blocks: result.breakEven.scan.length > 1 ? scan : [] },
    ],
    findings: [describeOutcome(result), present(describeBreakEven(result), describeGate(result))],
  };
}
