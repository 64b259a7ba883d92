// Writes docs/reference.md from the commands' schemas. With --print it only prints the page.
import { writeFileSync } from "node:fs";
import { loadCommand } from "../dist/commands/command.js";
import { COMMAND_GROUPS } from "../dist/commands/list.js";
import { suiteOptions } from "../dist/experiment/suite.js";
import { flagOf } from "../dist/io/input-error.js";
import { contextOptions } from "../dist/run/context.js";
import { flagsOf } from "../dist/run/options.js";

const nameOf = ({ name, value, isArgument }) => (isArgument ? value : `${flagOf(name)} ${value}`.trim());
const lineOf = (flag) => `- \`${nameOf(flag)}\`: ${flag.help.replace(/[[\]_]/g, "\\$&")}`;
const shared = [...flagsOf(suiteOptions), ...flagsOf(contextOptions)];
const described = new Set(shared.map(({ help }) => help));

function section(name, summary, { options }) {
  const flags = flagsOf(options);
  const own = flags.filter(({ help }) => !described.has(help));
  const known = flags.filter((flag) => !own.includes(flag) && !shared.some(({ name }) => name === flag.name));
  for (const { help } of own) described.add(help);
  const again =
    known.length > 0 ? ` It also takes ${known.map((flag) => `\`${flagOf(flag.name)}\``).join(", ")}.` : "";
  return [`### ${name}`, `${summary}.${again}`, own.map(lineOf).join("\n")].filter(Boolean);
}

const page = [
  "# Reference",
  "`npm run reference` writes this page from the commands' schemas. A flag is described where it first appears, and `tickgap COMMAND --help` lists all that a command takes. In Python a flag is a keyword in snake case, and in TypeScript an option in camel case.",
  "## Shared flags",
  [...shared.map(lineOf), "- `--details`: print every figure", "- `--json`: print the result as JSON"].join(
    "\n",
  ),
];
for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
  page.push(`## ${heading}`);
  for (const [name, summary] of Object.entries(commands)) {
    const command = await loadCommand(name);
    for (const [part, each] of Object.entries(command.subcommands ?? { "": { summary, command } }))
      page.push(...section(`${name} ${part}`.trim(), each.summary, each.command));
  }
}
const text = `${page.join("\n\n")}\n`;
if (process.argv.includes("--print")) process.stdout.write(text);
else writeFileSync("docs/reference.md", text);
