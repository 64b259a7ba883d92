import { z } from "zod";
import { waitingRuleShape } from "../../emulator/waiting.js";
import type { Scene } from "../../engine/scene.js";
import { InputError, option, validate } from "../../io/input-error.js";
import { parsePeriodMs, parseTickMs, wholeMultiple } from "../../io/quantities.js";

/** What a Gymnasium environment does not state, as the user typed it. */
export interface Settings {
  readonly name: string;
  readonly tick?: string;
  readonly idle?: string;
  readonly lag?: number;
  readonly period?: string;
  readonly maxTicks?: number;
  readonly counts?: readonly string[];
}

/** What names a scene to Python, and says how its episodes are read. */
export interface Opening {
  readonly name: string;
  readonly reading: { readonly max_ticks?: number; readonly counts?: readonly string[] };
}

/** What the environment does say. */
export interface Description {
  /** What a scene's file states, as the flags would. */
  readonly declared: Omit<Settings, "name"> & { readonly on_skip?: unknown };
  /** The environment's ID, or else its class. */
  readonly identity: string;
  readonly space: string;
  readonly isContinuous: boolean;
  readonly hasContinuousParts: boolean;
  /** Whether releases before format version 3 played it otherwise. */
  readonly isCorrected: boolean;
  /** How many episodes a vector environment holds. */
  readonly lanes: number | null;
  readonly renders: boolean;
  readonly said: { readonly functions: readonly string[]; readonly switch: unknown };
  readonly example: unknown;
  readonly actions: readonly { readonly name: string; readonly action: number }[] | null;
  readonly stepMs: number | null;
  readonly framesPerSecond: unknown;
}

function tickAdvice({ stepMs, framesPerSecond }: Description): string {
  const hint = stepMs
    ? ` This environment's physics advance by ${Number(stepMs.toPrecision(6))}ms, unless a wrapper repeats steps.`
    : typeof framesPerSecond === "number"
      ? ` This environment renders at ${framesPerSecond}Hz, which may or may not be its real rate.`
      : "";
  return `--tick: the real time that one step stands for, such as 20ms or 50Hz.${hint}`;
}

function idleAdvice({ space, example, actions }: Description): string {
  const json = JSON.stringify(example);
  const form = example === null || json.length > 100 ? "" : `, written like '${json}'`;
  const named = actions?.filter(({ name, action }) => name !== String(action)) ?? [];
  return (
    `--idle: the action in force until the first answer, in JSON. The space is ${space}${form}. ` +
    named.map(({ name, action }) => `${action} is ${name}. `).join("") +
    "Action 0 need not do nothing (CartPole's pushes left), so choose what your system does without a command."
  );
}

const declaration = z.object({
  tick: z.string('TICK must be a text such as "20ms" or "50Hz"').optional(),
  lag: z.int("LAG must be a whole number from 0 to 1000").min(0).max(1000).optional(),
  period: z.string('PERIOD is the control period, and must be a text such as "20ms" or "50Hz"').optional(),
});

/** The tick and the idle action have no default, since a wrong guess gives a wrong remedy. One message advises on both. */
export function readSettings(
  given: Settings,
  description: Description,
): Pick<Scene, "tickMs" | "idle" | "lag" | "periodMs" | "onSkip"> {
  const { declared } = description;
  const {
    name,
    tick = validate(declaration, { tick: declared.tick }, name).tick,
    idle = declared.idle,
    lag = validate(declaration, { lag: declared.lag }, name).lag,
    period = validate(declaration, { period: declared.period }, name).period,
  } = given;
  if (tick === undefined || idle === undefined) {
    const advice = [
      tick === undefined && tickAdvice(description),
      idle === undefined && idleAdvice(description),
    ];
    throw new InputError(
      [
        `${name} does not state how it runs in real time. Give these, or set TICK and IDLE in a scene's file:`,
        ...advice.filter(Boolean),
      ].join("\n  "),
    );
  }
  const tickMs = parseTickMs(tick);
  const place = given.period === undefined ? `${name}: PERIOD` : option("period");
  const timing = {
    tickMs,
    lag,
    periodMs: period === undefined ? undefined : parsePeriodMs(period, tickMs, place),
    onSkip: validate(waitingRuleShape.optional(), declared.on_skip, `${name}: ON_SKIP`),
  };
  try {
    return { ...timing, idle: JSON.parse(idle) };
  } catch {
    throw new InputError(`Found ${idle}, which is not JSON, for ${idleAdvice(description)}`);
  }
}

/** A wrapper may repeat steps, so a multiple of the simulator's own step can be right. Nothing else can. */
export function stepWarnings(name: string, tickMs: number, { stepMs }: Description): string[] {
  if (!stepMs || wholeMultiple(tickMs, stepMs) !== undefined) return [];
  const [tick, step] = [tickMs, stepMs].map((timeMs) => `${Number(timeMs.toPrecision(6))} ms`);
  return [
    `The tick of ${tick} is no whole multiple of the ${step} by which the physics of ${name} advance in a step. Latencies ` +
      `then last another time in the simulator than they really do. Give the simulator's step as --tick, and see --period for finer timing.`,
  ];
}
