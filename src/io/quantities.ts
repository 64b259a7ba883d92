import { InputError, option, type Place } from "./input-error.js";

const QUANTITY = /^(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+)\s*(\S*)$/i;

/** Milliseconds in each unit of time that users may write. */
export const MS_PER_UNIT: ReadonlyMap<string, number> = new Map([
  ["ns", 1e-6],
  ["us", 1e-3],
  ["µs", 1e-3],
  ["ms", 1],
  ["s", 1000],
]);

function readQuantity(text: string): { amount: number; unit: string } {
  const [, amount, unit = ""] = QUANTITY.exec(text.trim()) ?? [];
  return { amount: Number(amount), unit: unit.toLowerCase() };
}

/** "60ms" or "1.5s" in milliseconds. A number without a unit is refused, except 0. */
export function parseDurationMs(text: string, place: Place): number {
  const { amount, unit } = readQuantity(text);
  const durationMs = amount * (MS_PER_UNIT.get(unit) ?? (amount === 0 && unit === "" ? 0 : Number.NaN));
  if (Number.isFinite(durationMs)) return durationMs;
  throw new InputError(`expected a time with its unit, such as 60ms or 1.5s, but found "${text}".`, place);
}

/** "8%" or "0.08" as a fraction from 0 to 1. */
export function parseShare(text: string, place: Place): number {
  const { amount, unit } = readQuantity(text);
  const share = unit === "%" ? amount / 100 : unit === "" ? amount : Number.NaN;
  if (share <= 1) return share;
  throw new InputError(`expected a share from 0 to 1, such as 8% or 0.08, but found "${text}".`, place);
}

/** A plain number within bounds, both included. */
export function parseNumber(text: string, place: Place, least: number, most: number): number {
  const { amount, unit } = readQuantity(text);
  if (unit === "" && amount >= least && amount <= most) return amount;
  throw new InputError(`expected a number from ${least} to ${most}, but found "${text}".`, place);
}

/** A whole number within bounds, both included. */
export function parseWhole(text: string, place: Place, least: number, most: number): number {
  const { amount, unit } = readQuantity(text);
  if (unit === "" && Number.isInteger(amount) && amount >= least && amount <= most) return amount;
  throw new InputError(`expected a whole number from ${least} to ${most}, but found "${text}".`, place);
}

/** A time for a person who is about to wait for it: "40 s", "12 min" or "2.5 hours". */
export function formatDuration(durationMs: number): string {
  const minutes = durationMs / 60_000;
  if (minutes < 1.5) return `${Math.ceil(durationMs / 1000)} s`;
  return minutes < 90 ? `${Math.round(minutes)} min` : `${(minutes / 60).toFixed(1)} hours`;
}

const [LEAST_TICK_MS, MOST_TICK_MS] = [0.001, 86_400_000];

/** The length of a tick that is written `20ms` or `50Hz`. */
export function parseTickMs(text: string, place: Place = option("tick")): number {
  const [, hertz] = /^(.*)hz\s*$/i.exec(text) ?? [];
  const tickMs = hertz ? 1000 / parseNumber(hertz, place, 0.001, 1e6) : parseDurationMs(text, place);
  if (tickMs >= LEAST_TICK_MS && tickMs <= MOST_TICK_MS) return tickMs;
  throw new InputError(
    `expected a time from 1us to a day, such as 20ms or 50Hz, but found "${text}".`,
    place,
  );
}

/** A period of one tick, whatever the scene declares. */
export const ONE_TICK = "tick";
const MOST_PERIOD_TICKS = 1000;
/** People round a time such as 1 / 30 s when they type it. */
const ROUNDING_SHARE = 0.002;

/** How many times a step fits in a time, if that is a whole number from 1 up. */
export function wholeMultiple(timeMs: number, stepMs: number): number | undefined {
  const steps = Math.round(timeMs / stepMs);
  return steps >= 1 && Math.abs(timeMs - steps * stepMs) <= ROUNDING_SHARE * timeMs ? steps : undefined;
}

/** Refuses a control period that is no whole multiple of the tick. */
export function checkPeriodMs(periodMs: number, tickMs: number, place: Place): number {
  const ticks = wholeMultiple(periodMs, tickMs);
  if (ticks !== undefined && ticks <= MOST_PERIOD_TICKS) return periodMs;
  const [period, tick] = [periodMs, tickMs].map((timeMs) => `${Number(timeMs.toPrecision(6))}ms`);
  throw new InputError(
    `the control period must be a whole multiple of the tick, ${MOST_PERIOD_TICKS} at most, but it is ${period} and the tick is ${tick}.`,
    place,
  );
}

/** A control period that is written `20ms`, `50Hz` or `tick`. */
export function parsePeriodMs(text: string, tickMs: number, place: Place): number {
  return text.trim().toLowerCase() === ONE_TICK
    ? tickMs
    : checkPeriodMs(parseTickMs(text, place), tickMs, place);
}

/** Such as "a, b and c". */
export function listOf(names: Iterable<string>): string {
  return new Intl.ListFormat("en-GB").format(names);
}
