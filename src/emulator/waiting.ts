// What is played on a tick for which no action is due.

import { z } from "zod";
import type { WaitingRule } from "../engine/scene.js";
import { InputError, type Place } from "../io/input-error.js";
import { listOf } from "../io/quantities.js";

export const WAITING_RULES = "repeat, idle, or keep: and components such as keep:-1 or keep:6|13";

const KEEP = "keep:";
/** A Python function of the last action, which only Python's client can call. */
const FUNCTION = /^object:\w+$/;

/** Parses a waiting rule into the form that results store, or returns undefined. Dict keys keep their letter case. */
export function readWaitingRule(text: string): WaitingRule | undefined {
  const word = text.trim().toLowerCase();
  if (FUNCTION.test(text)) return text as WaitingRule;
  if (word === "repeat" || word === "idle") return word;
  const components = /^\s*keep\s*:(.*)$/i
    .exec(text)?.[1]
    .split(/[|,]/)
    .map((component) => component.trim());
  return components?.every(Boolean) ? `${KEEP}${components.join("|")}` : undefined;
}

export const waitingRuleShape = z
  .string(`expected ${WAITING_RULES}`)
  .refine(readWaitingRule, {
    error: ({ input }) => `expected ${WAITING_RULES}, but found ${JSON.stringify(input)}.`,
  })
  .overwrite((text) => readWaitingRule(text) ?? text) as z.ZodType<WaitingRule, WaitingRule>;

function isList(value: unknown): value is ArrayLike<unknown> & Iterable<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

function countNumbers(value: unknown): number {
  return isList(value) ? [...value].reduce<number>((count, part) => count + countNumbers(part), 0) : 1;
}

/** In nested lists the numbers are counted in their order, as when an array is flattened. */
function keepingPlaces(idle: unknown, places: ReadonlySet<number>): (last: unknown) => unknown {
  return (last) => {
    let place = 0;
    const merge = (still: unknown, played: unknown): unknown => {
      if (!isList(still)) return places.has(place++) ? played : still;
      return (still as unknown[]).map((part, at) => merge(part, Object(played)[at]));
    };
    return merge(idle, last);
  };
}

/** Returns a function from the last played action to the waiting action. Refuses a component that `idle` lacks. */
export function createWaiting<Action>(
  rule: WaitingRule,
  idle: Action,
  where?: Place,
): (last: Action) => Action {
  if (rule === "repeat") return (last) => last;
  if (rule === "idle") return () => idle;
  if (FUNCTION.test(rule))
    return () => {
      throw new InputError("A function as the waiting rule can be played only within a Python scene.", where);
    };
  const components = rule.slice(KEEP.length).split("|");
  const refuse = (cause: string): never => {
    throw new InputError(`${rule} ${cause}.`, where);
  };
  if (isList(idle)) {
    const count = countNumbers(idle);
    const places = components.map((text) => {
      const place = /^-?\d+$/.test(text) ? Number(text) : Number.NaN;
      if (place >= -count && place < count) return (place + count) % count;
      return refuse(
        `names the component ${text}, but an action has ${count}. They count from 0 to ${count - 1}, or from -1 for the last`,
      );
    });
    return keepingPlaces(idle, new Set(places)) as (last: Action) => Action;
  }
  if (typeof idle !== "object" || idle === null)
    return refuse("needs an action with components, but this scene's is a single value. Use repeat or idle");
  const unknown = components.find((key) => !Object.hasOwn(idle, key));
  if (unknown !== undefined)
    refuse(`names the key ${unknown}, but an action has ${listOf(Object.keys(idle))}`);
  return (last) => ({ ...idle, ...Object.fromEntries(components.map((key) => [key, Object(last)[key]])) });
}
