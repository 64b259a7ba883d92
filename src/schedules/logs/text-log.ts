// A program's own log, in which a latency follows some words.
import { codedError } from "../../io/input-error.js";
import { linesOf } from "../../io/lines.js";
import { Table } from "../../io/table/table.js";
import { printable } from "../../io/terminal-text.js";
import { unitOfWord } from "./units.js";

/** The column of whole lines, which `filter=` searches. */
const LINE = "line";
const AMOUNT = /^[\s:="'([]*([-+]?\.?\d(?:[\d.,]*\d)?(?:e[-+]?\d+)?)( ?)([a-zµμ]*)(:?\d)?/i;
const LONGER_UNIT = /^(m|mins?|minutes?|h|hours?)$/i;
const LIKELY_AMOUNT = /([a-z][\w.]*[:=]|[a-z]{2,}) *\d+(\.\d+)? ?([mµμun]?s|secs?|seconds?)\b/i;
const SAMPLE_LENGTH = 1 << 16;

/** The number and its unit. What is not plainly that stays as it is, for a message to quote. */
function amountAt(rest: string): string {
  const [, number, space, word, more] = AMOUNT.exec(rest) ?? [];
  if (number === undefined) return /^[\s:=]*(\S*)/.exec(rest)?.[1] ?? "";
  if (unitOfWord(word) && !more) return number + word;
  const isBare = space ? !LONGER_UNIT.test(word) : !word && !more;
  return isBare ? number : rest.trim().slice(0, 20);
}

/** A row for each line that holds `after`, in any letter case. */
export function tableAfter(text: string, after: string, path: string): Table {
  const words = after.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pattern = new RegExp(`${/^\w/.test(after) ? "(?<![a-z_])" : ""}${words}`, "i");
  const plain = (content: string): string => (content.includes("\u001b") ? printable(content) : content);
  let [found, others] = [0, 0];
  for (const [content] of linesOf(text)) {
    if (pattern.test(plain(content))) found++;
    else if (content.trim() !== "") others++;
  }
  if (found === 0)
    throw codedError(
      "invalid-log",
      `${path}: no line holds "${after}". Give after= the text just before the number.`,
    );
  return new Table(path, {
    names: [after, LINE],
    counting: "line",
    warnings:
      others === 0
        ? []
        : [`${path}: ${others} of ${found + others} lines lack "${after}", and are passed over.`],
    scan(visit) {
      for (const [raw, line] of linesOf(text)) {
        const content = plain(raw);
        const match = pattern.exec(content);
        if (
          match &&
          visit({ line, cells: [amountAt(content.slice(match.index + match[0].length)), content] })
        )
          return;
      }
    },
  });
}

/** Advice for a file that is no table, if its lines hold times after words. */
export function suggestAfter(text: string): string | undefined {
  const [, words] = LIKELY_AMOUNT.exec(text.slice(0, SAMPLE_LENGTH)) ?? [];
  return words && `If it is a log of text, name what stands before each latency, as in after=${words}`;
}
