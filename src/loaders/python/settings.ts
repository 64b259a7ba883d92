import { z } from "zod";
import { InputError, validate } from "../../io/input-error.js";
import { parseTickMs } from "../../io/quantities.js";

/** What a Gymnasium environment does not state, as the user typed it. */
export interface Settings {
  readonly name: string;
  readonly tick?: string;
  readonly idle?: string;
  readonly lag?: number;
}

/** What the environment does say. */
export interface Description {
  /** What a scene's file states, as the flags would. */
  readonly declared: Omit<Settings, "name">;
  readonly space: string;
  readonly isContinuous: boolean;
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

const LAG_ADVICE =
  "--lag: the ticks from an answer's arrival to its effect. With 0, an answer within one tick drives the very next " +
  "step, as in a plain Gymnasium loop. With 1, that step is already under way, as in most game engines and " +
  "fixed-rate controllers. The lag alone can change the remedy, so if you are unsure, run both.";

const declaration = z.object({
  tick: z.string('TICK must be a text such as "20ms" or "50Hz"').optional(),
  lag: z.int("LAG must be a whole number from 0 to 1000").min(0).max(1000).optional(),
});

/** None has a default, since a wrong guess gives a wrong remedy. One message advises on all that are missing. */
export function readSettings(
  given: Settings,
  description: Description,
): { tickMs: number; idle: unknown; lag: number } {
  const { declared } = description;
  const {
    name,
    tick = validate(declaration, { tick: declared.tick }, name).tick,
    idle = declared.idle,
    lag = validate(declaration, { lag: declared.lag }, name).lag,
  } = given;
  if (tick === undefined || idle === undefined || lag === undefined) {
    const advice = [
      tick === undefined && tickAdvice(description),
      idle === undefined && idleAdvice(description),
      lag === undefined && LAG_ADVICE,
    ].filter(Boolean);
    throw new InputError(
      [
        `${name} does not state how it runs in real time. Give these, or set TICK, IDLE and LAG in a scene's file:`,
        ...advice,
      ].join("\n  "),
    );
  }
  const tickMs = parseTickMs(tick);
  try {
    return { tickMs, idle: JSON.parse(idle), lag };
  } catch {
    throw new InputError(`Found ${idle}, which is not JSON, for ${idleAdvice(description)}`);
  }
}
