import type { VerdictLines } from "../../stats/hypothesis.js";
import type { Tested } from "../../study/preregistration/hypotheses.js";
import type { StudySize } from "../../study/preregistration/size.js";
import type { Frozen, StudyResult } from "../../study/preregistration/study.js";
import { describeSample } from "../findings/split.js";
import { grouped, MetricFormat, plural } from "../numbers.js";
import { blocks, paragraph, table } from "./layout.js";

function describeFigure({ contrast, arm, schedule, minus }: Tested): string {
  const place = `${arm} on ${schedule}`;
  return minus ? `${place} − ${minus.arm} on ${minus.schedule}` : `${contrast} of ${place}`;
}

function describeLines({ above, below }: VerdictLines): string {
  if (above !== undefined && below !== undefined) return `between ${above} and ${below}`;
  return above !== undefined ? `above ${above}` : below !== undefined ? `below ${below}` : "";
}

export function describePublished({ published }: Tested): string {
  if (!published) return "";
  const { estimate, low, high } = published;
  return low === undefined || high === undefined ? `${estimate}` : `${estimate} [${low}, ${high}]`;
}

export function describeFound({ found }: Tested, { definition }: StudyResult): string {
  return new MetricFormat(definition, [found]).plain(found);
}

export function describeStanding(result: StudyResult): string {
  const { status, sha256, controls } = result.study;
  const standing =
    status === "exploratory"
      ? "Exploratory: it was not frozen before it ran"
      : `Preregistered as ${sha256.slice(0, 12)}`;
  const checks = controls
    .map(({ name, passed }) => `the ${name} control ${passed ? "passed" : "failed"}`)
    .join(" and ");
  return `${standing}; ${checks}. It measures ${result.metric} in ${result.scene} on ${describeSample(result)}.`;
}

/** With a heading row. A column that no hypothesis fills is left out. */
export function hypothesisCells(result: StudyResult): string[][] {
  const rows = result.study.hypotheses.map((each) => [
    each.name,
    describeFigure(each),
    describeLines(each),
    each.verdict ?? "",
    describeFound(each, result),
    describePublished(each),
  ]);
  const filled = (_: string, column: number): boolean => rows.some((row) => row[column] !== "");
  return [["Hypothesis", "Figure", "Claimed", "Verdict", "Found", "Published"], ...rows].map((row) =>
    row.filter(filled),
  );
}

export function renderStudy(result: StudyResult): string {
  const cells = hypothesisCells(result);
  return blocks(
    result.study.title ?? false,
    paragraph(describeStanding(result)),
    table(cells, cells[0].indexOf("Found")),
  );
}

export function renderFrozen({ path, sha256, files }: Frozen): string {
  const hashes = [["the plan", sha256], ...Object.entries(files)];
  return `Frozen in ${path}. Commit or publish it before you run the study.\n${table(hashes, 2)}`;
}

export function renderSize({ pilotSeeds, margin, seeds, figures }: StudySize): string {
  const names = ["time", "quality", "speedGain", "qualityNoWait"] as const;
  const rows = figures.map((figure) => [
    figure.policy,
    figure.schedule,
    ...names.map((name) => (figure[name] === null ? "–" : grouped(figure[name]))),
  ]);
  return blocks(
    `Going by a pilot of ${plural(pilotSeeds, "seed")}, about ${plural(seeds, "seed")} bring every ` +
      `interval within ±${margin}.`,
    table([["Seeds needed", "", ...names], ...rows], 2),
  );
}
