import { isPercent, type Metric } from "../engine/metric.js";
import type { SceneSummary } from "../experiment/experiment.js";
import type { Interval } from "../stats/interval.js";
import type { Sample } from "../stats/sample.js";

/** A number to fixed decimals, with no minus sign on a zero. */
export function fixed(value: number, decimals: number): string {
  return value.toFixed(decimals).replace(/^-(?=[0.]*$)/, "");
}

/** A fraction in percent: 0.08 gives "8.0%". */
export function percent(share: number | null, decimals = 1): string {
  return share === null ? "undefined" : `${fixed(100 * share, decimals)}%`;
}

/** With thousands separators, the same in every locale. */
export function grouped(value: number): string {
  return value.toLocaleString("en-US", { maximumFractionDigits: 2 });
}

/** Such as "hits taken" for `hitsTaken`. */
export function inWords(name: string): string {
  return /^[A-Za-z]+$/.test(name) ? name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase() : name;
}

export function milliseconds(value: number): string {
  return `${value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 2 : 1 })} ms`;
}

function roundedMilliseconds(value: number, round: (steps: number) => number): string {
  const decimals = value < 1 ? 4 : value < 10 ? 2 : 1;
  const stepsPerMs = Number(`1e${decimals}`);
  // The product is rounded first, so that 0.3 × 10 counts as 3.
  const rounded = round(Number((value * stepsPerMs).toPrecision(12))) / stepsPerMs;
  return `${rounded.toLocaleString("en-US", { maximumFractionDigits: decimals })} ms`;
}

/** For a limit up to which something holds: 28.571 gives "28.5 ms". */
export function millisecondsDown(value: number): string {
  return roundedMilliseconds(value, Math.floor);
}

/** For a limit from which something holds. */
export function millisecondsUp(value: number): string {
  return roundedMilliseconds(value, Math.ceil);
}

/** How old an action is, such as "4.5 ticks (225 ms)". */
export function describeAge(ageTicks: number | null, tickMs: number): string {
  return ageTicks === null ? "–" : `${fixed(ageTicks, 1)} ticks (${milliseconds(ageTicks * tickMs)})`;
}

export function plural(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** A figure in words, which in a sentence reads "3.1 pp [2.4, 3.8]". */
export class Estimate {
  constructor(
    readonly value: string,
    readonly bounds?: string,
  ) {}

  toString(): string {
    return this.bounds === undefined ? this.value : `${this.value} ${this.bounds}`;
  }
}

/** An arm that was not played shows as a dash. */
export function formatInterval(interval: Interval | null | undefined, decimals: number, unit = ""): Estimate {
  if (!interval) return new Estimate("–");
  const { estimate, low, high } = interval;
  if (estimate === null) return new Estimate("undefined");
  const bounds =
    low === null || high === null ? undefined : `[${fixed(low, decimals)}, ${fixed(high, decimals)}]`;
  return new Estimate(`${fixed(estimate, decimals)}${unit}`, bounds);
}

/** Writes one metric's scores and differences, all to the same precision. */
export class MetricFormat {
  readonly scoreUnit: string;
  readonly differenceUnit: string;
  readonly decimals: number;

  /** The scores set the precision: about three digits for the largest. */
  constructor(metric: Metric, scores: readonly (Interval | null | undefined)[]) {
    const unit = metric.unit ? ` ${metric.unit}` : "";
    [this.scoreUnit, this.differenceUnit] = isPercent(metric) ? ["%", " pp"] : [unit, unit];
    const largest = Math.max(0, ...scores.map((score) => Math.abs(score?.estimate ?? 0)));
    this.decimals = isPercent(metric)
      ? 1
      : Math.min(8, Math.max(1, 2 - Math.floor(Math.log10(largest || 1))));
  }

  /** Without a unit, for a table that states it once. */
  plain(interval: Interval | null | undefined): Estimate {
    return formatInterval(interval, this.decimals);
  }

  score(interval: Interval | null | undefined): Estimate {
    return formatInterval(interval, this.decimals, this.scoreUnit);
  }

  difference(interval: Interval | null | undefined): Estimate {
    return formatInterval(interval, this.decimals, this.differenceUnit);
  }

  /** Whether a loss is a gain, and large enough to show at this precision. */
  isGain(loss: number | null | undefined): boolean {
    return (loss ?? 0) * Number(`1e${this.decimals}`) <= -0.5;
  }

  /** A difference without its interval. */
  amount(value: number): string {
    return `${fixed(value, this.decimals)}${this.differenceUnit}`;
  }
}

// How any run describes itself.

export function describeSample({ games, seeds, resampled, intervalMethod, taskCount }: Sample): string {
  const distinct =
    games === seeds ? plural(games, "game") : `${plural(games, "distinct game")} in ${plural(seeds, "seed")}`;
  const each = resampled === "seeds" ? plural(seeds, "seed") : distinct;
  const size = taskCount ? `${taskCount} tasks of equal weight, with at least ${each} in each` : each;
  return intervalMethod === "none" ? size : `${size}, 95% ${intervalMethod} intervals`;
}

export function describeTiming({
  tickMs,
  lag,
  periodMs,
  observationDelay,
  onSkip,
  chunkAlign,
  predict,
}: SceneSummary["timing"]): string {
  const unusual = [
    periodMs && `period ${milliseconds(periodMs)}`,
    observationDelay > 0 && `observations ${plural(observationDelay, "tick")} old`,
    onSkip === "idle" && "the idle action between answers",
    onSkip.includes(":") && `waiting rule ${onSkip.replace(/^object:/, "")}`,
    chunkAlign === "elapsed" && "chunks aligned by elapsed ticks",
    chunkAlign === "start" && "chunks played from their start",
    predict && "ideal prediction",
  ];
  return [`tick ${milliseconds(tickMs)}, lag ${lag}`, ...unusual.filter(Boolean)].join(", ");
}

/** Past this many, the JSON has the rest. */
const MOST_DELAYS = 3;

/** Such as "60 ms is played as a delay of 40 ms." */
export function describeDelays({
  delays = [],
  edges = [],
}: Pick<SceneSummary, "delays" | "edges">): string[] {
  const onEdge = edges
    .slice(0, MOST_DELAYS)
    .map(
      ({ latencyMs, ticks }) =>
        `${milliseconds(latencyMs)} is exactly ${plural(ticks, "tick")}, and any real overhead makes it ${ticks + 1}.`,
    );
  const rounded = delays.slice(0, MOST_DELAYS).map(({ schedule, latencyMs, delayMs }) => {
    const played = `${milliseconds(latencyMs)} becomes a delay of ${milliseconds(delayMs)} in whole ticks`;
    return /latency\s*:/i.test(schedule)
      ? `On ${schedule}, a latency of ${played}, on average.`
      : `${played}.`;
  });
  return [...rounded, ...onEdge];
}

/** The scene, the metric and the sample, and then the timing. Imported episodes may have neither scene nor timing. */
export function runFacts(
  run: Sample & {
    readonly scene: string | null;
    readonly metric: string;
    readonly definition: Metric;
  } & Partial<Pick<SceneSummary, "timing" | "delays" | "edges">>,
): string[] {
  const { scene, metric, definition, timing } = run;
  const { scoreUnit, differenceUnit } = new MetricFormat(definition, []);
  const facts = [
    `${metric}${scoreUnit && ` in ${scoreUnit.trim()}`}`,
    definition.better === "lower" && "lower is better",
    definition.margin !== undefined &&
      `margin ${definition.margin}${differenceUnit} (the loss that you accept)`,
    describeSample(run),
  ];
  return [
    `${scene ? `${scene}: ` : ""}${facts.filter(Boolean).join(", ")}`,
    ...(timing ? [describeTiming(timing)] : []),
    ...describeDelays(run),
  ];
}
