import { axisLabel, BLUE, GREY, INK, VERMILION } from "../../report/charts.js";
import { Estimate, grouped, MetricFormat, plural } from "../../report/numbers.js";
import { asDetails, type Cells, type PlotBlock, type Shown, table, type View } from "../../report/view.js";
import { shellWord } from "../../run/command-line.js";
import type { VerdictLines } from "../../stats/hypothesis.js";
import { groupBy } from "../../stats/rows.js";
import { conveyorView } from "../conveyor/view.js";
import { splitView } from "../split/view.js";
import type { Tested } from "./hypotheses.js";
import type { StudySize } from "./size.js";
import type { Frozen, StudyResult } from "./study.js";

const VERDICT_COLOURS = { supported: BLUE, refuted: VERMILION, inconclusive: GREY };

function describeFigure({ contrast, arm, schedule, minus }: Tested): string {
  const place = `${arm} on ${schedule}`;
  return minus ? `${place} − ${minus.arm} on ${minus.schedule}` : `${contrast} of ${place}`;
}

function describeLines({ above, below }: VerdictLines): string {
  if (above !== undefined && below !== undefined) return `between ${above} and ${below}`;
  return above !== undefined ? `above ${above}` : below !== undefined ? `below ${below}` : "";
}

export function describePublished({ published }: Tested): Shown {
  if (!published) return "";
  const { estimate, low, high } = published;
  return new Estimate(
    String(estimate),
    low === undefined || high === undefined ? undefined : `[${low}, ${high}]`,
  );
}

export function describeFound({ found }: Tested, { definition }: StudyResult): Estimate {
  return new MetricFormat(definition, [found]).plain(found);
}

function describeStanding(result: StudyResult): string {
  const { status, sha256, controls } = result.study;
  const standing =
    status === "exploratory"
      ? "Exploratory: it was not frozen before it ran"
      : `Preregistered as ${sha256.slice(0, 12)}`;
  const checks = controls
    .map(({ name, passed }) => `the ${name} control ${passed ? "passed" : "failed"}`)
    .join(" and ");
  return `${standing}; ${checks}.`;
}

/** With a heading row. A column that no hypothesis fills is left out. */
function hypothesisCells(result: StudyResult): Cells {
  const rows = result.study.hypotheses.map((each) => [
    each.name,
    describeFigure(each),
    describeLines(each),
    each.verdict ?? "",
    describeFound(each, result),
    describePublished(each),
  ]);
  const filled = (_: Shown, column: number): boolean => rows.some((row) => row[column] !== "");
  return [["Hypothesis", "Figure", "Claimed", "Verdict", "Found", "Published"], ...rows].map((row) =>
    row.filter(filled),
  );
}

/** Scores and differences lie far apart, so each get an axis of their own. */
function hypothesisFigures(result: StudyResult): PlotBlock[] {
  const { hypotheses, status } = result.study;
  const hollow = status === "exploratory";
  return [...groupBy(hypotheses, ({ contrast, minus }) => contrast === "score" && !minus)].map(
    ([areScores, group]) => {
      const rows = group.map((each) => ({
        label: each.name,
        note: `${describeFound(each, result)}${each.verdict ? `, ${each.verdict}` : ""}`,
        interval: each.found,
        colour: each.verdict ? VERDICT_COLOURS[each.verdict] : INK,
        hollow,
        marks: [each.above ?? [], each.below ?? []].flat(),
        beside: each.published && { low: null, high: null, ...each.published },
      }));
      const unit = new MetricFormat(result.definition, [])[areScores ? "scoreUnit" : "differenceUnit"];
      const keys = [
        { label: `found here, ${status}`, colour: INK, symbol: "circle", hollow } as const,
        ...(group.some(({ published }) => published)
          ? [{ label: "published", colour: INK, symbol: "diamond2", hollow: true } as const]
          : []),
      ];
      const hasLines = rows.some(({ marks }) => marks.length > 0);
      return {
        name: "hypotheses",
        title: areScores ? "Scores" : "Contrasts",
        caption:
          "With 95% " +
          `intervals.${hasLines ? " Vertical strokes are the verdict lines: a claim is supported when its whole interval lies on the claimed side." : ""}`,
        chart: {
          rows,
          keys,
          fromZero: !areScores,
          axis: axisLabel(`${areScores ? "" : "difference in "}${result.metric}`, unit),
        },
      };
    },
  );
}

function controlCells({ study, definition }: StudyResult): Cells {
  const format = new MetricFormat(
    definition,
    study.controls.map(({ found }) => found.time),
  );
  const rows = study.controls.map(({ name, planted, found, passed }) => {
    const parts = (["time", "quality"] as const).flatMap((part) => [
      format.amount(planted[part]),
      format.difference(found[part]),
    ]);
    return [name, passed ? "passed" : "failed", ...parts];
  });
  return [["Control", "", "Time planted", "found", "Quality planted", "found"], ...rows];
}

/** Nothing for a study that makes no claim. */
function describeVerdicts({ study: { status, hypotheses } }: StudyResult): string[] {
  const judged = hypotheses.filter(({ verdict }) => verdict);
  const tally = [...groupBy(judged, ({ verdict }) => verdict)].map(
    ([verdict, { length }]) => `${length} ${length === 1 ? "is" : "are"} ${verdict}`,
  );
  const outcome = new Intl.ListFormat("en-GB").format(tally);
  return judged.length > 0 ? [`Of ${plural(judged.length, `${status} claim`)}, ${outcome}.`] : [];
}

export function studyView(result: StudyResult): View {
  const played = "cells" in result ? conveyorView(result) : splitView(result);
  const { title, notes, hypotheses } = result.study;
  const cells = hypothesisCells(result);
  return {
    title,
    facts: [describeStanding(result), ...(played.facts ?? [])],
    schedules: played.schedules,
    summary: [table(cells, { textColumns: cells[0].indexOf("Found"), minorColumn: 1 })],
    next:
      result.study.status === "exploratory"
        ? {
            words: "Next, to preregister it, choose new seeds and freeze it in its folder",
            command: `tickgap study freeze ${shellWord(String(result.plan.options.study))}`,
          }
        : undefined,
    sections: [
      {
        title: "Hypotheses",
        blocks: [
          ...hypothesisFigures(result),
          table(cells, { textColumns: cells[0].indexOf("Found"), minorColumn: 1 }),
        ],
        details: () => [
          notes ?? false,
          {
            items: hypotheses.flatMap(({ name, published }) =>
              published?.note ? `${name}: ${published.note}` : [],
            ),
          },
          table(controlCells(result), {
            caption: "The analysis, on synthetic episodes whose answer is known",
            textColumns: 2,
          }),
        ],
      },
      ...asDetails(played.sections),
    ],
    findings: [...describeVerdicts(result).map((sentence) => [sentence]), ...played.findings],
  };
}

export function frozenView({ path, sha256, files }: Frozen): View {
  return {
    findings: [[`Frozen in ${path}. Commit or publish it before you run the study.`]],
    sections: [
      {
        title: "Hashes",
        blocks: [table([["the plan", sha256], ...Object.entries(files)], { headRows: 0, textColumns: 2 })],
      },
    ],
  };
}

export function sizeView({ pilotSeeds, margin, seeds, figures }: StudySize): View {
  const names = ["time", "quality", "speedGain", "qualityNoWait"] as const;
  const rows = figures.map((figure) => [
    figure.policy,
    figure.schedule,
    ...names.map((name) => (figure[name] === null ? "–" : grouped(figure[name]))),
  ]);
  return {
    sections: [
      { title: "Seeds", blocks: [table([["Seeds needed", "", ...names], ...rows], { textColumns: 2 })] },
    ],
    findings: [
      [
        `Going by a pilot of ${plural(pilotSeeds, "seed")}, about ${plural(seeds, "seed")} bring every interval within ±${margin}.`,
      ],
    ],
  };
}
