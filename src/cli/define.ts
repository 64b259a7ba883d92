import { Argument, Option, type Command as Program } from "commander";
import type { AnyCommand, Command, Service } from "../commands/command.js";
import { htmlReport } from "../commands/html-report.js";
import { flagOf, InputError, option } from "../io/input-error.js";
import { printable } from "../io/terminal-text.js";
import { renderText } from "../report/terminal.js";
import { contextOptions, type RunContext } from "../run/context.js";
import { flushSignals } from "../run/interruptible.js";
import { type Flag, flagsOf } from "../run/options.js";
import { formatResult } from "../run/result.js";
import { createProgressBar } from "./progress-bar.js";
import type { Terminal } from "./terminal.js";

/** Runs a command, and prints its result as text or JSON. The command checks its options itself. It gives whether any gate passed. */
async function execute(
  command: Command | Service,
  options: object,
  flags: RunContext,
  { json: isJson, details }: { readonly json?: boolean; readonly details?: boolean },
  { print, warn, signal }: Terminal,
): Promise<boolean> {
  const bar = createProgressBar();
  const context = {
    ...flags,
    signal,
    onProgress: bar.update,
    report: htmlReport,
    onNotice(notice: string): void {
      bar.clear();
      warn(`${printable(notice)}\n`);
    },
  };
  if ("serve" in command) {
    await command.serve(options as never, context, (words, json) =>
      print(`${isJson ? JSON.stringify(json) : printable(words)}\n`),
    );
    return true;
  }

  let result: { readonly warnings?: readonly string[]; readonly passed?: boolean };
  try {
    result = await command.run(options as never, context);
    await flushSignals(signal);
  } finally {
    bar.clear();
  }
  print(isJson ? formatResult(result) : `${printable(renderText(command.view(result, context), details))}\n`);
  for (const warning of result.warnings ?? []) warn(`warning: ${printable(warning)}\n`);
  return result.passed !== false;
}

function addFlag(program: Program, { name, value, help, isArgument }: Omit<Flag, "schema">): void {
  if (isArgument) return void program.addArgument(new Argument(value, help));
  const added = new Option(`${flagOf(name)} ${value}`.trim(), help);
  // Commander would take --no-waiting for the negation of a flag --waiting.
  added.negate = false;
  if (value !== "" && !added.variadic) {
    added.argParser((text, earlier: string | undefined) => {
      // Commander would keep the last, and a run of the wrong scene would look like the right one.
      if (name === "scene" && earlier !== undefined && earlier !== text)
        throw new InputError(
          "this command takes one scene. split, sweep, cure and play take a suite of them.",
          option(name),
        );
      return text;
    });
  }
  program.addOption(added);
}

/** Gives a command its flags, its help and its action. */
export function define(
  program: Program,
  command: AnyCommand,
  terminal: Terminal,
  onFailedGate: () => void,
): void {
  const { note, examples } = command;
  const lines = examples.map((line) => `  ${line}`).join("\n");
  program.addHelpText(
    "after",
    `${note ? `\n${note}\n` : ""}\nExample${examples.length > 1 ? "s" : ""}:\n${lines}`,
  );
  if ("subcommands" in command) {
    for (const [name, each] of Object.entries(command.subcommands))
      define(program.command(name).description(each.summary), each.command, terminal, onFailedGate);
    return;
  }
  const own = flagsOf(command.options);
  const ofContext = flagsOf(contextOptions).filter(({ name }) => command.context.some((key) => key === name));
  for (const each of [...own, ...ofContext]) addFlag(program, each);
  if ("run" in command) program.option("--details", "print every figure");
  if ("run" in command || command.announces) program.option("--json", "print the result as JSON");

  program.action(async () => {
    const names = own.filter(({ isArgument }) => isArgument).map(({ name }) => name);
    const values = {
      ...program.opts(),
      ...Object.fromEntries(names.map((name, at) => [name, program.processedArgs[at]])),
    };
    const given = (flags: readonly Flag[]): object =>
      Object.fromEntries(
        flags.flatMap(({ name }) => ([values[name] ?? []].flat().length > 0 ? [[name, values[name]]] : [])),
      );
    if (!(await execute(command, given(own), given(ofContext), program.opts(), terminal))) onFailedGate();
  });
}
