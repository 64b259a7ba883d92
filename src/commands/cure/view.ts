import { listOf } from "../../io/quantities.js";
import {
  describeLag,
  describeSlowLog,
  describeSlowSpeedUp,
  describeUnseen,
  mayMatter,
} from "../../report/caveats.js";
import { axisLabel, type ChartRow, GREEN } from "../../report/charts.js";
import { grouped, MetricFormat, runFacts } from "../../report/numbers.js";
import { type Cells, type Finding, present, type Section, table, type View } from "../../report/view.js";
import { withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import { isAboveZero } from "../../stats/interval.js";
import type { CureResult, PolicyCures } from "./cure.js";
import type { Choice, Cure } from "./ranking.js";

function formatOf({ definition, policies }: CureResult): MetricFormat {
  return new MetricFormat(
    definition,
    Object.values(policies).flatMap(({ now, paused, cures }) => [
      now,
      paused,
      ...cures.map(({ score }) => score),
    ]),
  );
}

function describeHarm({ worsens }: Cure): string {
  return listOf(
    Object.entries(worsens).map(
      ([metric, { estimate }]) => `${metric} by ${grouped(Number(estimate?.toPrecision(2)))}`,
    ),
  );
}

function describeChoice({ policy, leads }: Choice, result: CureResult): Finding {
  const format = formatOf(result);
  const on = (label: string): string => `${label} on ${result.policies[label].schedule}`;
  const open = leads.filter(({ lead }) => !isAboveZero(lead)).map(({ rival }) => on(rival));
  return [
    open.length === 0
      ? `Deploy ${on(policy)}.`
      : `${on(policy)} scores best, but cannot be told from ${listOf(open)}.`,
    `It leads ${listOf(leads.map(({ rival, lead }) => `${rival} by ${format.difference(lead)}`))}.`,
  ];
}

function describeSpeedUp(label: string, own: PolicyCures, result: CureResult): string[] {
  const { leastSpeedUp: least, loopLag, loss } = own;
  const [{ margin }, format] = [result.definition, formatOf(result)];
  if (!least)
    return present(margin === undefined && "Give --margin to learn the least speed-up that is enough.");
  const { factor, schedule, isInstant, isUnsettled, slowLog, scan } = least;
  const lag = mayMatter(loopLag, margin) ? describeLag(label, loopLag, format, result, true) : [];
  const slower = scan.find((step) => step.factor < (factor ?? Number.POSITIVE_INFINITY));
  const cost = format.difference(slower?.leaves);
  if (factor === null) {
    const verdict =
      slower?.factor === 1 && isUnsettled
        ? `Whether it needs a speed-up is unsettled: waiting costs it ${cost}.`
        : `Even a speed-up of ${scan[0].factor} times is not shown to come within the margin of no waiting.`;
    const advice = slowLog
      ? describeSlowLog(slowLog)
      : isUnsettled && slower?.leaves.high !== null && "More seeds would narrow that.";
    return present(verdict, advice, ...((loopLag?.low ?? 0) > 0 ? lag : []));
  }
  const isHarmless = lag.length === 0 && !mayMatter(loss, margin);
  const verdict =
    factor > 1
      ? `The least speed-up that surely comes within the margin of no waiting is ${factor} times, ${isInstant ? "which brings every answer within a tick" : `to ${schedule}`}.`
      : isHarmless
        ? "It needs no speed-up: it is within the margin of its paused score."
        : "It is within the margin of its score with no waiting.";
  const isLacking = factor === 1 && !isHarmless && lag.length === 0;
  return present(
    verdict,
    isUnsettled &&
      slowLog?.holds !== false &&
      `Whether less would do is unsettled: ${slower?.factor === 1 ? "as it is" : `at ${slower?.factor} times`}, waiting costs ${cost}.`,
    slowLog && describeSlowSpeedUp(slowLog, true),
    ...lag,
    isLacking &&
      `But with the lag, it loses ${format.difference(loss)} of its paused score, which may be more than the margin.`,
    (!isInstant || (factor === 1 && isHarmless && result.timing.lag > 0)) && describeUnseen(result),
  );
}

function describeCures(label: string, own: PolicyCures, result: CureResult): Finding {
  const format = formatOf(result);
  const [best, ideal] = [bestCure(own, "played"), bestCure(own, "ideal")];
  const rivals = own.cures
    .filter(({ name, kind }) => kind === "played" && best?.tiedWith.includes(name))
    .map(({ name }) => name);
  const against = own.paused ? ` against ${format.score({ ...own.paused, low: null })} paused` : "";
  const standing = `On ${own.schedule}, ${label} scores ${format.score({ ...own.now, low: null })}${against}`;
  return present(
    best
      ? `${standing}, and the best cure is ${best.name}, which gains ${format.difference(best.gain)}.`
      : `${standing}, and no cure that was played surely gains.`,
    best && describeHarm(best) && `But ${best.name} surely worsens ${describeHarm(best)}.`,
    rivals.length > 0 && `It cannot be told from ${listOf(rivals)}.`,
    !best && ideal && `The ideal ${ideal.name} would gain ${format.difference(ideal.gain)}.`,
    ...describeSpeedUp(label, own, result),
  );
}

const GROUPS = { played: "Changes that were played", ideal: "Ideals, which nobody can buy" } as const;

function byKind(cures: readonly Cure[]): [heading: string, cures: Cure[]][] {
  return Object.entries(GROUPS).map(([kind, heading]) => [
    heading,
    cures.filter((cure) => cure.kind === kind),
  ]);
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

/** The ranking in brief, without the scores. */
function rankCells(label: string, { cures }: PolicyCures, result: CureResult): Cells {
  const format = formatOf(result);
  const rows = byKind(cures).flatMap(([heading, own]) => [
    [heading],
    ...own.map(({ name, gain, takes }) => [`  ${name}`, format.plain(gain), takes]),
  ]);
  return [[label, axisLabel("Gain", format.differenceUnit), "What it takes"], ...rows];
}

function bestCure({ cures }: PolicyCures, kind: Cure["kind"]): Cure | undefined {
  return cures.find((cure) => cure.kind === kind && isAboveZero(cure.gain));
}

function cureSection(
  label: string,
  { schedule, now, cures }: PolicyCures,
  result: CureResult,
  context?: RunContext,
): Section {
  const format = formatOf(result);
  const groups = byKind(cures);
  const cells = groups.flatMap(([heading, own]) => [
    [heading],
    ...own.map((cure) => [
      `  ${cure.name}`,
      format.plain(cure.gain),
      format.plain({ ...cure.score, low: null }),
      cure.takes,
    ]),
  ]);
  const chartRows = groups.flatMap(([heading, own]): ChartRow[] => [
    { label: heading },
    ...own.map(({ name, kind, gain }) => ({
      label: name,
      interval: gain,
      note: format.difference(gain),
      colour: GREEN,
      hollow: kind === "ideal",
    })),
  ]);
  const tied = ties(cures);
  return {
    title: `Cures for ${label}`,
    blocks: [
      {
        name: "cures",
        title: `What each change gains ${label} on ${schedule}`,
        caption: "The intervals hold for all changes at once.",
        chart: { rows: chartRows, axis: axisLabel(`gain in ${result.metric}`, format.differenceUnit) },
      },
      table([["", "Gain", "Score", "What it takes"], ...cells], {
        caption: `${label} on ${schedule} scores ${format.score(now)}`,
        lastIsText: true,
      }),
      {
        caption: "What else they surely worsen",
        items: cures.flatMap((cure) => (describeHarm(cure) ? `${cure.name}: ${describeHarm(cure)}` : [])),
      },
      tied.length > 0 && `These gains cannot be told apart: ${tied.join("; ")}.`,
      {
        caption: "To play one alone",
        items: groups
          .flatMap(([, own]) => own)
          .map(({ name, command }) => `${withPython(command, context)}  # ${name}`),
        isCode: true,
      },
    ],
  };
}

export function cureView(result: CureResult, context?: RunContext): View {
  const policies = Object.entries(result.policies);
  const first = result.policies[result.deploy?.policy ?? policies[0][0]];
  const { name, command } = bestCure(first, "played") ?? first.cures[0];
  return {
    facts: runFacts(result),
    schedules: policies.map(([, { schedule }]) => schedule),
    summary: policies.map(([label, own]) => table(rankCells(label, own, result), { lastIsText: true })),
    next: {
      words: `Next, play ${name} alone`,
      command: withPython(command, context),
    },
    sections: policies.map(([label, own]) => cureSection(label, own, result, context)),
    findings: [
      ...(result.deploy ? [describeChoice(result.deploy, result)] : []),
      ...policies.map(([label, own]) => describeCures(label, own, result)),
    ],
  };
}
