import type { Cause } from "../../conveyor/tally.js";
import { grouped, MetricFormat, milliseconds, plural } from "../../report/numbers.js";
import { needsBetterInput } from "../split/words.js";
import type { ConveyorFindings } from "./conveyor.js";
import type { ConveyorCell } from "./grid.js";

export const CAUSE_NAMES: Readonly<Record<Cause, string>> = {
  escape: "escapes",
  falseRejection: "false rejections",
  lineStop: "stops",
  escalation: "escalations",
  rework: "rework",
};

/** The cost of passing every part sets the precision, so that it is the same whichever policies are shown. */
export function costFormatOf({ definition, line }: ConveyorFindings): MetricFormat {
  return new MetricFormat(definition, [
    { estimate: line.costs.escape * line.defectRate, low: null, high: null },
  ]);
}

export function describeDelay({ delay, delayMs }: ConveyorCell): string {
  return delayMs === null ? delay : milliseconds(delayMs);
}

export function describeLine({ lineName, line, intervalMs, deadlineMs }: ConveyorFindings): string {
  const buffer = line.buffer
    ? `, a buffer of ${grouped(line.buffer.capacity)} packed at ${grouped(line.buffer.partsPerMinute)} a minute`
    : "";
  return (
    `line ${lineName}: a part every ${milliseconds(intervalMs)}, deadline ${milliseconds(deadlineMs)}, ` +
    `tick ${milliseconds(line.tickMs)}, ${Number((100 * line.defectRate).toPrecision(6))}% defective${buffer}`
  );
}

export function describeRun({
  belt,
  servers,
  jitterMs,
  cells,
  seeds,
  parts,
  intervalMethod,
}: ConveyorFindings): string {
  const roundTripMs = cells.find((cell) => cell.roundTripMs > 0)?.roundTripMs;
  return [
    `belt ${belt}`,
    servers && plural(servers, "server"),
    roundTripMs && `round trip ${milliseconds(roundTripMs)}`,
    jitterMs && `jitter ±${milliseconds(jitterMs)}`,
    `${plural(seeds, "episode")} of ${plural(parts, "part")}`,
    intervalMethod !== "none" && `95% ${intervalMethod} intervals`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function describeSplits({ definition: { margin } }: ConveyorFindings): string {
  const against = margin === undefined ? "" : `, with a margin of ${margin}`;
  return `The next table has the cost per part above a zero-latency teacher's${against}. In it the teacher waits as long as the policy, round trip included. Perception is the loss from errors in the policy's input.`;
}

/** Why the teacher can have another cost in the split than in its own row at the same delay. */
export function describeRoundTrip({ cells }: ConveyorFindings): string | undefined {
  const roundTripMs = cells.find((cell) => cell.quality && cell.roundTripMs > 0)?.roundTripMs;
  if (!roundTripMs) return undefined;
  return `Here the teacher waits as long as the policy, which adds the policy's round trip of ${milliseconds(roundTripMs)} to the delay. Near the deadline that can make it late, whereas the teacher's own rows have no round trip.`;
}

/** Says so where the advice is to match the teacher, and training cannot. */
export function describePerception(result: ConveyorFindings): string[] {
  const limited = result.splits.flatMap(
    ({ policies }) => Object.values(policies).find(needsBetterInput) ?? [],
  );
  return limited
    .slice(0, 1)
    .map(
      ({ input }) =>
        `Perception errors cost ${costFormatOf(result).difference(input)}. Retraining cannot recover that: it needs a better camera.`,
    );
}

/** One sentence for each round trip among the policies. */
export function describeTolerances({ belt, tolerances, servers = 0, jitterMs }: ConveyorFindings): string[] {
  if (belt === "waiting") {
    return ["A waiting belt tolerates any delay: no part is late, and the line pays in parts a minute."];
  }
  return tolerances.map(({ policies, roundTripMs, delayMs, limitedBy }) => {
    const who = new Intl.ListFormat("en-GB").format(policies);
    const extras = [
      roundTripMs && `a ${milliseconds(roundTripMs)} round trip`,
      jitterMs && `±${milliseconds(jitterMs)} of jitter`,
    ]
      .filter(Boolean)
      .join(" and ");
    const opening = `For ${who}${extras && `, with ${extras}`}, the`;
    const fault =
      limitedBy === "deadline" ? "answers miss the deadline" : `${plural(servers, "server")} cannot keep up`;
    return delayMs === null
      ? `${opening} line tolerates no delay: even without one, ${fault}.`
      : `${opening} largest delay that the line tolerates is ${milliseconds(delayMs)}. Past it, ${fault}.`;
  });
}
