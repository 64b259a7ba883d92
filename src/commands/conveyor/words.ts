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
  return `Cost per part above an instant teacher's${against}. Matching the teacher gains what a policy is behind it, and leaves the teacher's own loss. Perception is what is lost before a policy reads the sentence.`;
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
        `Perception loses ${costFormatOf(result).difference(input)}. Training cannot mend that: it needs a better camera.`,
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
