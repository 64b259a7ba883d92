// Writes python/tickgap/keywords.py from the commands' schemas. With --print it only prints the file.
import { writeFileSync } from "node:fs";
import { z } from "zod";
import { loadCommand } from "../dist/commands/command.js";
import { flagOf } from "../dist/io/input-error.js";
import { contextOptions } from "../dist/run/context.js";
import { flagsOf } from "../dist/run/options.js";

/** Each comes after the commands whose keywords it may inherit. */
const COMMANDS = [
  "time",
  "export",
  "explain",
  "cure",
  "play",
  "split",
  "sweep",
  "forecast",
  "switch",
  "live",
  "fidelity",
  "analyze",
];

/** These take Python's own values too. `analyze` has only names under them. */
const WIDER = {
  scene: "Scene | Sequence[Scene] | Mapping[str, Scene]",
  policy: "Any",
  teacher: "Any",
  thinker: "Any",
  impose: "Schedule",
  schedule: "Schedule | Sequence[Schedule] | Mapping[str, Schedule]",
  seeds: "range | str",
  idle: "Any",
  onSkip: "str | Callable[[Any], Any]",
};

function typeOf({ type, enum: names, anyOf, items }) {
  if (names) return `Literal[${names.map((name) => `"${name}"`).join(", ")}]`;
  if (Array.isArray(type)) return type.map((each) => typeOf({ type: each })).join(" | ");
  if (anyOf) return anyOf.map(typeOf).join(" | ");
  if (items) return `${items.type === "string" ? "str | " : ""}Sequence[${typeOf(items)}]`;
  return { string: "str", integer: "int", number: "float", boolean: "bool" }[type];
}

function lineOf(command, { name, value, schema }) {
  const own = /^<(path|folder|file)/.test(value) && "Path";
  const type =
    (command !== "analyze" && WIDER[name]) ||
    own ||
    typeOf(z.toJSONSchema(schema, { unrepresentable: "any" }));
  return `    ${flagOf(name).slice(2).replaceAll("-", "_")}: ${type}`;
}

const listed = [];
for (const name of COMMANDS) {
  const { options, context } = await loadCommand(name);
  const flags = [
    ...flagsOf(options),
    ...flagsOf(contextOptions).filter((flag) => context.includes(flag.name)),
  ];
  const lines = flags.filter(({ isArgument }) => !isArgument).map((flag) => lineOf(name, flag));
  // Whether to film a game for the report is the package's own keyword.
  if ("schedule" in options.shape && "scene" in options.shape && context.includes("out"))
    lines.push("    replay: bool");
  listed.push({ title: name[0].toUpperCase() + name.slice(1), lines });
}
for (const [title, keyword] of [
  ["Scoring", "replay"],
  ["Playing", "seeds"],
]) {
  const having = listed.filter(({ lines }) => lines.some((line) => line.includes(` ${keyword}:`)));
  listed.unshift({
    title,
    lines: having[0].lines.filter((line) => having.every(({ lines }) => lines.includes(line))),
  });
}
const classes = listed.map(({ title, lines }, at) => {
  const base = listed.slice(0, at).findLast((other) => other.lines.every((line) => lines.includes(line)));
  const own = lines.filter((line) => !base?.lines.includes(line));
  return [`class ${title}(${base?.title ?? "TypedDict"}, total=False):`, ...own].join("\n");
});

const head = `"""The commands' flags as keywords. \`npm run reference\` writes this file, and \`tickgap COMMAND --help\` explains them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Union

from tickgap.arguments import Schedule

Path = Union[str, "os.PathLike[str]"]
Scene = Union[Path, Callable[..., Any]]`;
const text = `${[head, ...classes].join("\n\n\n")}\n`;
if (process.argv.includes("--print")) process.stdout.write(text);
else writeFileSync("python/tickgap/keywords.py", text);
