import { listOf } from "../../io/quantities.js";
import { formatPolicy } from "../../loaders/arms.js";
import { policyLoaderOf, policySpec } from "../../loaders/policies.js";
import { parseScene, runsInPython } from "../../loaders/scenes.js";
import { rivalBlocks } from "../../report/candidates.js";
import { axisLabel, type ChartRow, GREEN, VERMILION } from "../../report/charts.js";
import { episodeSections } from "../../report/episode-sections.js";
import { plural, runFacts } from "../../report/numbers.js";
import { type Block, type Cells, type Section, table, type View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { liveOptions } from "../live/setup.js";
import { describeRequirements } from "../requirements.js";
import type { Cure } from "./ranking.js";
import type { CureResult, PolicyCures } from "./result.js";
import { bestCure, describeChange, describeChoice, describeCures, describeHarm, formatOf } from "./words.js";

const GROUPS = { played: "Changes that you can make", ideal: "For reference (cannot be deployed)" } as const;

function byKind(cures: readonly Cure[]): [heading: string, cures: Cure[]][] {
  return Object.entries(GROUPS).flatMap(([kind, heading]): [string, Cure[]][] => {
    const own = cures.filter((cure) => cure.kind === kind);
    return own.length > 0 ? [[heading, own]] : [];
  });
}

/** The longest runs of neighbours in which no gain can be told from any other. */
function ties(cures: readonly Cure[]): string[] {
  const ends = cures.map((_, from) => {
    let to = from + 1;
    while (to < cures.length && cures.slice(from, to).every(({ name }) => cures[to].tiedWith.includes(name)))
      to++;
    return to;
  });
  return ends.flatMap((to, from) =>
    to > from + 1 && to > (ends[from - 1] ?? 0) ? listOf(cures.slice(from, to).map(({ name }) => name)) : [],
  );
}

/** A combination's parts have rows of their own, which say what each takes. */
function takesOf({ changes, takes, isJerkier }: Cure): string {
  return `${changes ? `${changes.length === 2 ? "Both" : "All"} of these changes.` : takes}${isJerkier ? " Jerkier." : ""}`;
}

/** The ranking in brief, without the scores. */
function rankCells(label: string, { cures }: PolicyCures, result: CureResult): Cells {
  const format = formatOf(result);
  const rows = byKind(cures).flatMap(([heading, own]) => [
    [heading],
    ...own.map((cure) => [`  ${cure.name}`, format.plain(cure.gain), takesOf(cure)]),
  ]);
  return [[label, axisLabel("Gain", format.differenceUnit), "What it takes"], ...rows];
}

function taskTable({ tasks = {} }: PolicyCures, result: CureResult): Block {
  const format = formatOf(result);
  const rows = Object.entries(tasks).map(([name, { paused, now, recommended }]) => [
    name,
    format.plain({ ...paused, low: null }),
    format.plain(now),
    format.plain(recommended),
  ]);
  return table([["Task", "Paused", "Today", "Recommended"], ...rows]);
}

function cureSection(label: string, own: PolicyCures, result: CureResult, context?: RunContext): Section {
  const { schedule, now, cures, recommended, actionChange, withoutEffect = [], forecaster } = own;
  const format = formatOf(result);
  const groups = byKind(cures);
  const ifContinuous = (text: string): string[] => (actionChange === undefined ? [] : [text]);
  const cells = groups.flatMap(([heading, members]) => [
    [heading],
    ...members.map((cure) => [
      `  ${cure.name}`,
      format.plain(cure.gain),
      format.plain({ ...cure.score, low: null }),
      ...ifContinuous(describeChange(cure.actionChange)),
      cure.effort ?? "",
    ]),
  ]);
  const chartRows = groups.flatMap(([heading, members]): ChartRow[] => [
    { label: heading },
    ...members.map(({ name, kind, gain }) => ({
      label: name,
      interval: gain,
      note: format.difference(gain),
      colour: name === recommended?.changes.join(" + ") ? VERMILION : GREEN,
      hollow: kind === "ideal",
    })),
  ]);
  const tied = ties(cures);
  return {
    title: `Cures for ${label}`,
    blocks: [
      cures.length > 0 && {
        name: "cures",
        title: `What each change gains ${label} on ${schedule}`,
        caption:
          "These are the seeds on which the cure was chosen. The 95% intervals hold for all changes at once.",
        chart: {
          rows: chartRows,
          axis: axisLabel(`gain in ${result.metric}`, format.differenceUnit),
          keys: recommended?.changes.length
            ? [{ label: "recommended", colour: VERMILION, symbol: "circle" }]
            : [],
        },
      },
      table([["", "Gain", "Score", ...ifContinuous("Action change"), "Effort"], ...cells], {
        caption: `${label} on ${schedule} scores ${format.score(now)}`,
        lastIsText: true,
      }),
      actionChange !== undefined &&
        `The action change is the root mean square of the change in one tick. Today it is ${describeChange(actionChange)}.`,
      taskTable(own, result),
      {
        caption: "Other metrics that get significantly worse",
        items: cures.flatMap((cure) => (describeHarm(cure) ? `${cure.name}: ${describeHarm(cure)}` : [])),
      },
      tied.length > 0 && `The differences within these groups are not significant: ${tied.join("; ")}.`,
      withoutEffect.length > 0 && `These changed no episode, and are left out: ${listOf(withoutEffect)}.`,
      forecaster &&
        "file" in forecaster &&
        `The forecaster learnt from ${plural(forecaster.ticks, "tick")}, and is saved as ${forecaster.file}.`,
      {
        caption: "To play one alone",
        items: groups
          .flatMap(([, members]) => members)
          .map(({ name, command }) => `${withPython(command, context)}  # ${name}`),
        isCode: true,
      },
    ],
  };
}

function nextStep(own: PolicyCures, { plan, scene }: CureResult, context?: RunContext): View["next"] {
  const { recommended } = own;
  const [task] = scene.split(", ");
  if (!recommended) {
    const { name, command } = bestCure(own, "played") ?? own.cures[0];
    return { words: `Next, play ${name} alone`, command: withPython(command, context) };
  }
  const {
    policy: { source, settings },
    onSkip,
    lag,
  } = recommended.controller;
  const spec = policySpec(source, settings);
  if (!runsInPython(parseScene(task)) || lag === 0 || !policyLoaderOf(spec).isCode)
    return {
      words: "Next, play the recommended deployment",
      command: withPython(recommended.command, context),
    };
  const options = {
    ...plan.options,
    ...{ scene: task, policy: formatPolicy(spec), impose: recommended.schedule, seeds: "1..10" },
    ...{
      teacher: undefined,
      baseline: undefined,
      observationDelay: plan.options.observationDelay || undefined,
    },
    onSkip: onSkip === "repeat" ? plan.options.onSkip && onSkip : onSkip,
  };
  return {
    words: "Next, check it on the wall clock",
    command: withPython(commandLine("live", liveOptions, options), context),
  };
}

export function cureView(result: CureResult, context?: RunContext): View {
  const policies = Object.entries(result.policies);
  const [ranking, plot] = rivalBlocks(
    policies.map(([label, { schedule, now, paused }]) => ({ label, schedule, score: now, paused })),
    result,
  );
  return {
    facts: runFacts(result),
    schedules: policies.map(([, { schedule }]) => schedule),
    summary: [
      ranking,
      ...policies.flatMap(([label, own]) => [
        taskTable(own, result),
        table(rankCells(label, own, result), { lastIsText: true }),
      ]),
    ],
    next: nextStep(result.policies[result.deploy?.policy ?? policies[0][0]], result, context),
    sections: [
      { title: "Which policy to deploy", blocks: [plot, ranking] },
      ...policies.map(([label, own]) => cureSection(label, own, result, context)),
      ...episodeSections(result.reportData),
    ],
    findings: [
      ...describeRequirements(result, formatOf(result)),
      ...(result.deploy ? [describeChoice(result.deploy, result)] : []),
      ...policies.flatMap(([label, own]) => describeCures(label, own, result)),
    ],
  };
}
