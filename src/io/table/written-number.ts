export type DecimalMark = "." | ",";

const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED = /^[+-]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d*)?$/;

/** A number such as 1.234 or 1,234, whose one mark could stand before decimals or between thousands. */
export const AMBIGUOUS_NUMBER = /^[+-]?[1-9]\d{0,2}([.,])\d{3}$/;

/** The number as it reads with this decimal mark, thousands separators allowed, or NaN. */
export function readNumber(text: string, mark: DecimalMark): number {
  const pointed = mark === "." ? text : text.replace(/[.,]/g, (found) => (found === "," ? "." : ","));
  if (PLAIN.test(pointed)) return Number(pointed);
  return GROUPED.test(pointed) ? Number(pointed.replace(/[, '’]/g, "")) : Number.NaN;
}

/** The decimal mark that a number gives away, as 0.125 and 12,5 do, and 12 and 1.234 do not. */
export function markOf(text: string): DecimalMark | undefined {
  const [withPoint, withComma] = [readNumber(text, "."), readNumber(text, ",")].map(Number.isFinite);
  return withPoint === withComma ? undefined : withPoint ? "." : ",";
}

export function isNumber(text: string): boolean {
  return Number.isFinite(readNumber(text, ".")) || Number.isFinite(readNumber(text, ","));
}
