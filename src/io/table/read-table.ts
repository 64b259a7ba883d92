import { readText } from "../files.js";
import { parseDelimited } from "./delimited.js";
import { parseRecords } from "./records.js";
import { Table } from "./table.js";

/** A table from its text. Where several rows could be the header, it is the last with a `likelyName` in it. */
export function parseTable(source: string, path: string, likelyName?: RegExp): Table {
  // A Markdown fence becomes a blank line, so that the others keep their numbers.
  const text = source.replace(/\r\n?/g, "\n").replace(/^```\w*$/gm, "");
  const [comments = ""] = /^(\s*(#|\/\/).*\n){1,100}/.exec(text) ?? [];
  const body = comments.replace(/.+/g, "") + text.slice(comments.length);
  const isJson = /^\s*(\{|\[\s*[-\d{\]])/.test(body);
  return new Table(path, isJson ? parseRecords(body, path) : parseDelimited(text, path, likelyName));
}

/**
 * The table in a file of delimited text, JSON lines or JSON, gzipped or not.
 *
 * @example
 * const table = readTable(path);
 * const [confidence, correct] = [table.column("confidence"), table.column("correct")];
 * const answers = table.map((row) => [confidence.number(row, 0, 1), correct.boolean(row)]);
 */
export function readTable(path: string, likelyName?: RegExp): Table {
  return parseTable(readText(path), path, likelyName);
}
