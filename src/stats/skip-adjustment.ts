import { inverse, Matrix } from "ml-matrix";
import { isPercent, type Metric } from "../engine/metric.js";
import { definedOrNull, type Interval } from "./interval.js";
import { countOf, type EpisodeRow, groupBy, TEACHER } from "./rows.js";
import { studentInterval } from "./runs.js";
import { LEAST_UNITS, type Unit } from "./sample.js";

export interface Coefficient extends Interval {
  readonly standardError: number | null;
}

/** Both are losses: positive is worse, whichever way the metric runs. */
export interface SkipAdjustment {
  /** What 10 more points of skipped share cost. */
  readonly perTenPoints: Coefficient;
  /** S − D at equal skipping, by policy. */
  readonly quality: Readonly<Record<string, Coefficient>>;
}

interface Point {
  readonly game: number;
  readonly predictors: readonly number[];
  readonly score: number;
  readonly weight: number;
}

/** Weighted least squares with errors clustered by game (CR1, as in Stata and statsmodels). */
function fit(points: readonly Point[]): { slopes: number[]; standardErrors: number[]; games: number } {
  const design = new Matrix(points.map(({ predictors }) => [...predictors]));
  const scores = Matrix.columnVector(points.map(({ score }) => score));
  const weighted = design.clone().mulColumnVector(points.map(({ weight }) => weight));
  const bread = inverse(weighted.transpose().mmul(design));
  const slopes = bread.mmul(weighted.transpose().mmul(scores));
  const moments = weighted.mulColumnVector(scores.sub(design.mmul(slopes)));
  const clusters = [...groupBy(points.keys(), (index) => points[index].game).values()];
  const influence = new Matrix(clusters.map((members) => moments.subMatrixRow(members).sum("column"))).mmul(
    bread,
  );
  const games = clusters.length;
  const correction = ((games / (games - 1)) * (design.rows - 1)) / (design.rows - design.columns);
  const variances = influence.transpose().mmul(influence).diag();
  return {
    slopes: slopes.to1DArray(),
    standardErrors: variances.map((value) => Math.sqrt(correction * value)),
    games,
  };
}

/**
 * Regresses each episode's score on arm indicators and its skipped share (section S1.4), over the rows of one schedule.
 * A ratio is weighted by its denominator. Null when the share varies within no arm, so that its effect cannot be told.
 */
export function adjustForSkips(
  rows: readonly EpisodeRow[],
  metric: Metric,
  unit: Unit = "seed",
): SkipAdjustment | null {
  const weightOf = (row: EpisodeRow): number =>
    metric.per === undefined ? 1 : (countOf(row, metric.per) ?? 0);
  const shareOf = ({ decisions, ticks }: EpisodeRow): number => 1 - decisions / ticks;
  const scored = rows.filter((row) => weightOf(row) > 0);
  const arms = groupBy(scored, ({ arm }) => arm);
  const varies = [...arms.values()].some((own) => own.some((row) => shareOf(row) !== shareOf(own[0])));
  if (!varies || !arms.has(TEACHER)) return null;

  const labels = [...arms.keys()].filter((arm) => arm !== TEACHER);
  const lossPerUnit = (isPercent(metric) ? 100 : 1) * (metric.better === "higher" ? -1 : 1);
  const { slopes, standardErrors, games } = fit(
    scored.map((row) => ({
      game: row[unit],
      predictors: [1, 10 * shareOf(row), ...labels.map((label) => Number(row.arm === label))],
      score: (lossPerUnit * (countOf(row, metric.count) ?? Number.NaN)) / weightOf(row),
      weight: weightOf(row),
    })),
  );
  const coefficient = (index: number): Coefficient => {
    const error = games < LEAST_UNITS ? Number.NaN : standardErrors[index];
    return { ...studentInterval(slopes[index], error, games - 1), standardError: definedOrNull(error) };
  };
  return {
    perTenPoints: coefficient(1),
    quality: Object.fromEntries(labels.map((label, index) => [label, coefficient(2 + index)])),
  };
}
