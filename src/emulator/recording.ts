import { z } from "zod";
import { readText } from "../io/files.js";
import { InputError, validate } from "../io/input-error.js";
import { parseJsonLines } from "../io/json-lines.js";
import { MAX_SEED } from "../io/seeds.js";
import { CONTROLLED_VERSION, type Controlled, controlledGaps, controlledShape } from "./controlled.js";
import { MAX_EPISODE_TICKS } from "./stepper.js";

export const RECORDING_VERSION = 1;

const fields = z.object({
  version: z.literal(RECORDING_VERSION, "this program reads recordings of versions 1 and 2 only").optional(),
  scene: z.string().min(1),
  seed: z.int().min(0).max(MAX_SEED),
  /** What decided: a bundled name, a file or a URL. */
  policy: z.string().min(1),
  /** The SHA-256 of the policy's model file. */
  modelHash: z.string().optional(),
  /** What ran the scene. */
  engine: z.string().optional(),
  /** The arm, the schedule and the run, as in the episode's row. */
  arm: z.string().min(1).optional(),
  schedule: z.string().optional(),
  run: z.int().optional(),
  /** The tick of each observation, on the scene's own clock. */
  observedAt: z.array(z.int().min(0)).min(1, "expected at least one observation"),
  /** The action that was sent after each. */
  buttons: z.array(z.unknown()),
  latencyMs: z.array(z.number().min(0)),
  /** The indices of the observations whose call failed. They brought no decision, so the action before was held. */
  failed: z.array(z.int().min(0)).optional(),
  /** The scene's clock when the last action returned, so the final wait is included. */
  endedAt: z.int(),
  dead: z.boolean().optional(),
  counts: z.record(z.string(), z.number()),
});

/** One episode of live play. */
export type Recording = z.output<typeof fields>;

export type AnyRecording = Recording | Controlled;

export interface PlacedRecording<Kind extends AnyRecording = Recording> {
  readonly file: string;
  readonly line: number;
  readonly recording: Kind;
}

function findFault({ observedAt, buttons, latencyMs, failed = [], endedAt }: Recording): string | undefined {
  const { length } = observedAt;
  if (buttons.length !== length || latencyMs.length !== length) {
    return `the lists must be of equal length, but observedAt has ${length} entries, buttons ${buttons.length} and latencyMs ${latencyMs.length}`;
  }
  const fall = observedAt.findIndex((tick, index) => index > 0 && tick <= observedAt[index - 1]);
  if (fall >= 0)
    return `observedAt: the ticks must rise, but ${observedAt[fall]} follows ${observedAt[fall - 1]}`;
  if (endedAt <= observedAt[length - 1]) {
    return `endedAt: the ticks must rise, but ${endedAt} is not after the last observation, ${observedAt[length - 1]}`;
  }
  if (endedAt - observedAt[0] > MAX_EPISODE_TICKS)
    return `endedAt: the episode is over the limit of ${MAX_EPISODE_TICKS} ticks`;
  if (failed.some((index) => index >= length)) return `failed: there are only ${length} observations`;
  if (new Set(failed).size === length) return "failed: every call failed, so the episode has no decision";
  return undefined;
}

/** Every episode in a file of JSON lines, gzipped or not. A last line that a crash cut off is reported and passed over. */
export function readRecordings(
  file: string,
  onCutOff: (warning: string) => void,
): PlacedRecording<AnyRecording>[] {
  let cutOff = "";
  const lines = parseJsonLines(readText(file), file, (warning) => {
    cutOff = " Its only line is cut off.";
    onCutOff(warning);
  });
  const recordings = Array.from(lines, ({ line, value }) => {
    const place = `${file}, line ${line}`;
    if (Object(value).version === CONTROLLED_VERSION)
      return { file, line, recording: validate(controlledShape, value, place) };
    if ("latency_ms" in Object(value))
      throw new InputError(
        `${file} is a log of requests, with no simulator's episode to replay. It serves as a latency log: --schedule latency:${file}.`,
      );
    const recording = validate(fields, value, place);
    const fault = findFault(recording);
    if (fault) throw new InputError(`${place}: ${fault}.`);
    return { file, line, recording };
  });
  if (recordings.length === 0) throw new InputError(`${file}: it holds no episodes.${cutOff}`);
  return recordings;
}

/** The ticks from each observation to the next, with the final wait as the last. */
export function observedGaps({ observedAt, endedAt }: Recording): number[] {
  return observedAt.map((tick, index) => (observedAt[index + 1] ?? endedAt) - tick);
}

/** Returns the gaps as a schedule. A failed call brings no decision, so its gap is added to the next gap. */
export function recordedGaps(recording: AnyRecording): number[] {
  if (recording.version === CONTROLLED_VERSION) return controlledGaps(recording);
  const failed = new Set(recording.failed);
  const gaps: number[] = [];
  let waited = 0;
  for (const [index, gap] of observedGaps(recording).entries()) {
    waited += gap;
    if (failed.has(index) && index < recording.observedAt.length - 1) continue;
    gaps.push(waited);
    waited = 0;
  }
  return gaps;
}
