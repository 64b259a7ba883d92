import { CAUSES } from "../../conveyor/tally.js";
import { describeUnseen } from "../../report/caveats.js";
import { type Estimate, fixed, percent } from "../../report/numbers.js";
import { type Cells, table, type View } from "../../report/view.js";
import { commandLine, withPython } from "../../run/command-line.js";
import type { RunContext } from "../../run/context.js";
import type { Interval } from "../../stats/interval.js";
import { groupBy } from "../../stats/rows.js";
import type { PolicySplit } from "../../stats/split-types.js";
import { waterfall } from "../split/plots.js";
import { featuredSplit } from "../split/split.js";
import { claimsEnough, describeAdvice, nameRemedy } from "../split/words.js";
import type { ConveyorResult } from "./conveyor.js";
import type { ConveyorCell } from "./grid.js";
import { conveyorOptions } from "./inputs.js";
import { causes, delayPlots } from "./plots.js";
import {
  CAUSE_NAMES,
  costFormatOf,
  describeDelay,
  describeLine,
  describePerception,
  describeRoundTrip,
  describeRun,
  describeSplits,
  describeTolerances,
} from "./words.js";

/** Late answers hide what perception costs, so a fix is named by the delay at which that cost shows. */
function withPerception(own: PolicySplit, label: string, { splits }: ConveyorResult): PolicySplit {
  const { limitedByInput, input, policy } =
    splits.find(({ policies }) => policies[label]?.limitedByInput)?.policies[label] ?? own;
  return { ...own, limitedByInput, input, policy };
}

function rowHead(cell: ConveyorCell): string {
  return `${cell.policy}, ${describeDelay(cell)}`;
}

/** Each policy at its first delay and its last. */
function briefCells(result: ConveyorResult): Cells {
  const format = costFormatOf(result);
  const rows = [...groupBy(result.cells, ({ policy }) => policy).values()].flatMap((own) =>
    [...new Set([own[0], own[own.length - 1]])].map((cell) => [
      rowHead(cell),
      percent(cell.lateShare),
      format.plain(cell.costPerPart),
    ]),
  );
  return [["Policy and delay", "Late answers", "Cost per part"], ...rows];
}

/** Two header rows, and then one row for each cell. */
function cellRows(result: ConveyorResult): Cells {
  const { cells } = result;
  const format = costFormatOf(result);
  const causes = CAUSES.filter((cause) => cells.some((cell) => cell.causes[cause] > 0));
  const rows = cells.map((cell) => [
    rowHead(cell),
    format.plain(cell.costPerPart),
    percent(cell.lateShare),
    percent(cell.escapeShare),
    fixed(cell.partsPerMinute, 1),
    ...causes.map((cause) => fixed(cell.causes[cause], format.decimals)),
  ]);
  return [
    ["", "Cost", "Late", "Defects", "Parts a", ...causes.slice(0, 1).map(() => "Cost of")],
    [
      "Policy and delay",
      "per part",
      "answers",
      "escaped",
      "minute",
      ...causes.map((cause) => CAUSE_NAMES[cause]),
    ],
    ...rows,
  ];
}

/** Two header rows, and then one row for each cell but the teacher's. Empty when there is no other. */
function splitTableRows(result: ConveyorResult): Cells {
  const format = costFormatOf(result);
  const estimate = (interval?: Interval | null): Estimate =>
    format.plain(interval && { ...interval, low: null });
  const cells = result.cells.filter(({ quality }) => quality);
  if (cells.length === 0) return [];
  const rows = cells.map(({ policy, schedule, time, quality, interaction }, index) => {
    const split = result.splits.find((other) => other.schedule === schedule)?.policies[policy];
    return [
      rowHead(cells[index]),
      split ? nameRemedy(withPerception(split, policy, result), result.definition.margin) : "–",
      format.plain(time),
      format.plain(quality),
      estimate(split?.input),
      format.plain(interaction),
      estimate(split?.speedGain),
      estimate(split?.speedUpLeaves),
    ];
  });
  return [
    ["", "", "Teacher's loss", "Behind", "of which", "Extra loss", "Speed up:", "remaining"],
    ["Policy and delay", "Fix", "to latency", "the teacher", "perception", "to latency", "gain", "loss"],
    ...rows,
  ];
}

export function conveyorView(result: ConveyorResult, context?: RunContext): View {
  // The first policy under test, where it loses most and at its first delay.
  const label = result.cells.find(({ quality }) => quality)?.policy ?? "";
  const splits = result.splits
    .filter(({ policies }) => Object.hasOwn(policies, label))
    .map((split) => ({ ...split, policies: { [label]: split.policies[label] } }));
  const analysis = { ...result, metric: "cost", splits, matchups: [] };
  const shown = splits.length > 0 ? [...new Set([featuredSplit(splits), splits[0]])] : [];
  const isAnyEnough = result.splits.some(({ policies }) => Object.values(policies).some(claimsEnough));
  return {
    facts: [`conveyor, ${describeLine(result)}`, describeRun(result)],
    summary: [table(briefCells(result))],
    next: {
      words: `Next, see how the limits move ${result.servers ? "with one more server" : "when answers queue for a server"}`,
      command: withPython(
        commandLine("conveyor", conveyorOptions, {
          ...result.plan.options,
          servers: (result.servers ?? 0) + 1,
        }),
        context,
      ),
    },
    sections: [
      {
        title: result.belt === "running" ? "What a delay costs" : "Cost and pace",
        blocks: delayPlots(result),
      },
      {
        title: "Where the loss comes from",
        blocks: [
          describeRoundTrip(result),
          ...shown.map((split) => waterfall(split, analysis)),
          causes(result),
        ],
      },
      {
        title: "All figures",
        blocks: [
          table(cellRows(result), { headRows: 2 }),
          shown.length > 0 && describeSplits(result),
          table(splitTableRows(result), { headRows: 2, textColumns: 2 }),
          isAnyEnough && describeUnseen(result),
        ],
      },
    ],
    findings: [
      describeTolerances(result),
      ...shown.map((split) =>
        describeAdvice(
          label,
          { ...split, policies: { [label]: withPerception(split.policies[label], label, result) } },
          analysis,
        ),
      ),
      ...describePerception(result).map((sentence) => [sentence]),
    ],
  };
}
