import { isAbsolute, join } from "node:path";
import { LINES, type Line, lineSchema } from "../conveyor/line.js";
import type { LatencySource } from "../emulator/gaps.js";
import { InputError } from "../io/input-error.js";
import { parseDurationMs } from "../io/quantities.js";
import { readYaml } from "../io/yaml.js";
import { type Arm, parseArms } from "./arms.js";
import { resolveLatency } from "./latencies.js";
import { withKind } from "./schedule-spec.js";
import { isName } from "./specs.js";

/** A delay that is added to every answer. */
export interface Delay {
  /** Such as `380ms`, or a `latency:FILE` spec. */
  readonly delay: string;
  /** Null for a latency log. */
  readonly delayMs: number | null;
}

export const MAX_DELAY_MS = 86_400_000;
const MAX_DELAYS = 1000;
/** Starts as a time does, so its point is not that of a path. */
const TIMES = /^\s*-?[\d.]*\d\.?\s*([nuµm]?s)?\s*(,|$)/i;

/** The bundled rules. They answer at once, where every other policy makes a round trip. */
const SCRIPTED = ["teacher", "sentence-teacher", "random", "idle"];

/** `A`, `B` or a YAML file. */
export function resolveLine(source: string, folder = "."): Line {
  const name = source.toUpperCase();
  if (name === "A" || name === "B") return LINES[name];
  if (isName(source))
    throw new InputError(`--line: expected A, B or a YAML file's path, but found "${source}".`);
  return readYaml(isAbsolute(source) ? source : join(folder, source), lineSchema);
}

function parseFixedDelay(text: string): Delay {
  // Rounded, so that 1.001s is 1001 ms and not a hair less.
  const delayMs = Number(parseDurationMs(text, "--delay").toPrecision(12));
  if (delayMs > MAX_DELAY_MS) throw new InputError(`--delay: ${text} is over the limit of one day.`);
  return { delay: `${delayMs}ms`, delayMs };
}

/** Reads times, comma lists of times, and logs as `latency:FILE` or a path, and leaves out repeats. */
export function parseDelays(texts: readonly string[], folder = "."): Delay[] {
  const delays = texts.flatMap((text) => {
    const spec = TIMES.test(text) ? text : withKind(text, folder);
    return /^latency:/i.test(spec) ? [{ delay: spec, delayMs: null }] : text.split(",").map(parseFixedDelay);
  });
  if (delays.length > MAX_DELAYS) throw new InputError(`--delay: give at most ${MAX_DELAYS} delays.`);
  return [...new Map(delays.map((entry) => [entry.delay, entry])).values()];
}

export function resolveDelay({ delay, delayMs }: Delay): LatencySource {
  return delayMs === null ? resolveLatency(delay) : () => () => delayMs;
}

/** Reads each `[LABEL=]POLICY`, and refuses the settings that need a held action. */
export function parseConveyorArms(texts: readonly string[], folder = "."): Arm[] {
  const arms = parseArms(texts, folder);
  for (const { label, policies, schedule } of arms) {
    if (schedule === undefined && !policies.some(({ hold, stale }) => hold || stale)) continue;
    throw new InputError(
      `--policy ${label}: each part gets an answer of its own, so hold=, stale= and @SCHEDULE do not apply. Use --delay.`,
    );
  }
  return arms;
}

export function isInstant({ policies }: Arm): boolean {
  return policies.every(({ source }) => SCRIPTED.includes(source));
}
