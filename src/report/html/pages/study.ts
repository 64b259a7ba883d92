import { groupBy } from "../../../stats/rows.js";
import type { StudyResult } from "../../../study/preregistration/study.js";
import { MetricFormat, plural } from "../../numbers.js";
import { describeFound, describeStanding, hypothesisCells } from "../../text/study.js";
import { type Figure, list, type Page, paragraph, table } from "../parts.js";
import { BLUE, GREY, INK, VERMILION } from "../plots/palette.js";
import { rowChart } from "../plots/rows.js";
import { conveyorPage } from "./conveyor.js";
import { splitPage } from "./split.js";

const VERDICT_COLOURS = { supported: BLUE, refuted: VERMILION, inconclusive: GREY };

/** Scores and differences lie far apart, so each get an axis of their own. */
function hypothesisFigures(result: StudyResult): Figure[] {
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
      const unit = new MetricFormat(result.definition, [])[areScores ? "scoreUnit" : "differenceUnit"].trim();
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
          `intervals.${hasLines ? " Upright strokes are the verdict lines: a claim is supported when its whole interval lies on the claimed side." : ""}`,
        drawing: rowChart({
          rows,
          keys,
          fromZero: !areScores,
          axis: `${areScores ? "" : "difference in "}${result.metric}${unit && ` (${unit})`}`,
        }),
      };
    },
  );
}

function controlCells({ study, definition }: StudyResult): string[][] {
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

export function studyPage(result: StudyResult): Page {
  const { findings, facts, sections } = "cells" in result ? conveyorPage(result) : splitPage(result);
  const { title, notes, hypotheses } = result.study;
  const cells = hypothesisCells(result);
  return {
    title,
    findings: [...describeVerdicts(result), ...findings],
    facts: `${describeStanding(result)}\n${facts}`,
    sections: [
      {
        title: "Hypotheses",
        parts: [
          notes !== null && paragraph(notes),
          ...hypothesisFigures(result),
          table(cells, { textColumns: cells[0].indexOf("Found"), minorColumn: 1 }),
          list(
            hypotheses.flatMap(({ name, published }) =>
              published?.note ? `${name}: ${published.note}` : [],
            ),
          ),
          table(controlCells(result), {
            caption: "The analysis, on made-up episodes whose answer is known",
            textColumns: 2,
          }),
        ],
      },
      ...sections,
    ],
    rerun: { ...result.plan, command: "study run", options: { file: result.plan.options.study } },
  };
}
