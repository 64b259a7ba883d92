import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type { z } from "zod";
import { readText } from "./files.js";
import { codedError, type ErrorCode, InputError, messageOf, plainly } from "./input-error.js";

/** YAML files hold settings, and real ones have a few thousand characters. */
const MAX_CHARACTERS = 200_000;
/** Aliases of aliases can unfold a small file into a huge value. */
const MAX_ALIASES = 100;

/** Where a path of keys ends in the text: at its last key, or at the deepest one that the file has. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const key of path) {
    const parent = isAlias(node) ? node.resolve(document) : node;
    const pair = isMap(parent) ? parent.items.find((item) => String(item.key) === key) : undefined;
    node = isSeq(parent) ? parent.items[Number(key)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) break;
    offset = marker.range?.[0];
  }
  return offset;
}

/** The keys that the schema allows at a path, where it is made of plain objects that far. */
function keysAt(schema: z.core.$ZodType, path: readonly PropertyKey[]): string[] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ("innerType" in def) return keysAt(def.innerType, path);
  if (def.type === "pipe") return [...keysAt(def.in, path), ...keysAt(def.out, path)];
  if (def.type === "array") return keysAt(def.element, path.slice(1));
  if (def.type !== "object") return [];
  return path.length === 0 ? Object.keys(def.shape) : keysAt(def.shape[String(path[0])], path.slice(1));
}

function describeIssue(issue: z.core.$ZodIssue, schema: z.ZodType): string {
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(schema, issue.path);
    return known.length > 0 ? `unknown key. The keys here are ${known.join(", ")}.` : "unknown key.";
  }
  const { code, input, message } = issue;
  if (code === "custom") return message;
  if (input === undefined) return "this key is missing.";
  const found =
    input === null
      ? "nothing"
      : typeof input === "object"
        ? `a ${Array.isArray(input) ? "list" : "mapping"}`
        : typeof input === "string"
          ? JSON.stringify(input)
          : String(input);
  return `${plainly(message)}, but found ${found}.`;
}

/** One YAML document as the schema reads it, or an error such as "line.yaml, line 7: costs.escape: expected number". */
export function parseYaml<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  place: string,
): z.output<Schema> {
  if (text.length > MAX_CHARACTERS) {
    throw codedError("over-limit", `${place}: a YAML file may have at most ${MAX_CHARACTERS} characters.`);
  }
  const lineCounter = new LineCounter();
  const refuse = (offset: number | undefined, ...parts: string[]): never => {
    const line = offset === undefined ? "" : `, line ${lineCounter.linePos(offset).line}`;
    throw new InputError([place + line, ...parts].filter(Boolean).join(": "));
  };
  // Keys are compared below, since the library's own message would not name the key.
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false, stringKeys: true, merge: true };
  const document = parseDocument(text.replace(/\r(?!\n)/g, "\n"), options);
  for (const { code, pos, message } of [...document.errors, ...document.warnings]) {
    refuse(
      pos[0],
      `not valid YAML (${code === "MULTIPLE_DOCS" ? "a second document starts here" : message}).`,
    );
  }
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const key of items.map((item) => item.key).filter(isScalar)) {
        if (seen.has(key.value)) refuse(key.range?.[0], String(key.value), "this key is given twice.");
        seen.add(key.value);
      }
    },
  });
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    refuse(undefined, `not valid YAML (${messageOf(error)}).`);
  }
  if (value === null) refuse(undefined, "the file is empty.");

  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  // A misspelt key also leaves the right one missing, and the misspelling is the cause.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const path = issue.code === "unrecognized_keys" ? [...issue.path, issue.keys[0]] : issue.path;
  return refuse(offsetOf(document, path), path.join("."), describeIssue(issue, schema));
}

/** A fault that shows only after a file has been read, with the line of the keys that lead to it. */
export function faultInYaml(
  text: string,
  place: string,
  path: readonly PropertyKey[],
  what: string,
  code?: ErrorCode,
): InputError {
  const lineCounter = new LineCounter();
  const offset = offsetOf(
    parseDocument(text.replace(/\r(?!\n)/g, "\n"), { lineCounter, stringKeys: true }),
    path,
  );
  const line = offset === undefined ? "" : `, line ${lineCounter.linePos(offset).line}`;
  return new InputError([place + line, path.join("."), what].filter(Boolean).join(": "), undefined, code);
}

export function readYaml<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  return parseYaml(readText(path), schema, path);
}
