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
export function parseTickMs(text: string): number {
  const [, hertz] = /^(.*)hz\s*$/i.exec(text) ?? [];
  const tickMs = hertz
    ? 1000 / parseNumber(hertz, option("tick"), 0.001, 1e6)
    : parseDurationMs(text, option("tick"));
  if (tickMs >= LEAST_TICK_MS && tickMs <= MOST_TICK_MS) return tickMs;
  throw new InputError(
    `expected a time from 1us to a day, such as 20ms or 50Hz, but found "${text}".`,
    option("tick"),
  );
}

/** Such as "a, b and c". */
export function listOf(names: Iterable<string>): string {
  return new Intl.ListFormat("en-GB").format(names);
}
