import { createRequire } from "node:module";
import { Argument, CommanderError, Option, Command as Program } from "commander";
import { type AnyCommand, commandNames, loadCommand } from "../commands/command.js";
import { flagOf, InputError } from "../io/input-error.js";
import { printable } from "../io/terminal-text.js";
import { contextOptions } from "../run/context.js";
import { type Flag, flagsOf } from "../run/options.js";
import { CheckFailed, execute, type Terminal } from "./execute.js";

function addFlag(program: Program, { name, value, help, isArgument }: Omit<Flag, "schema">): void {
  if (isArgument) return void program.addArgument(new Argument(value, help));
  const added = new Option(`${flagOf(name)} ${value}`.trim(), help);
  // Commander would take --no-waiting for the negation of a flag --waiting.
  added.negate = false;
  program.addOption(added);
}

function define(program: Program, command: AnyCommand, terminal: Terminal): void {
  const { summary, note, examples } = command;
  const lines = examples.map((line) => `  ${line}`).join("\n");
  program
    .description(summary)
    .addHelpText(
      "after",
      `${note ? `\n${note}\n` : ""}\nExample${examples.length > 1 ? "s" : ""}:\n${lines}`,
    );
  if ("subcommands" in command) {
    for (const [name, each] of Object.entries(command.subcommands))
      define(program.command(name), each, terminal);
    return;
  }
  const own = flagsOf(command.options);
  const ofContext = flagsOf(contextOptions).filter(({ name }) => command.context.some((key) => key === name));
  for (const each of [...own, ...ofContext]) addFlag(program, each);
  if ("run" in command || command.announces) program.option("--json", "print the result as JSON");

  program.action(() => {
    const names = own.filter(({ isArgument }) => isArgument).map(({ name }) => name);
    const values = {
      ...program.opts(),
      ...Object.fromEntries(names.map((name, at) => [name, program.processedArgs[at]])),
    };
    const given = (flags: readonly Flag[]): object =>
      Object.fromEntries(
        flags.flatMap(({ name }) => ([values[name] ?? []].flat().length > 0 ? [[name, values[name]]] : [])),
      );
    return execute(command, given(own), given(ofContext), values.json === true, terminal);
  });
}

async function createProgram(args: readonly string[], terminal: Terminal): Promise<Program> {
  const program = new Program("tickgap")
    .description("Is a policy worse in real time because its answers are late, or because they are worse?")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .addHelpText("after", "\nExample:\n  tickgap split --policy original --schedule fixed:60ms")
    .configureOutput({ writeOut: terminal.print, writeErr: terminal.warn })
    .exitOverride();
  const wanted = args[0] === "help" ? args[1] : args[0];
  const all = ["--version", "-V"].includes(wanted) ? [] : commandNames();
  const names = all.includes(wanted) ? [wanted] : all;
  const commands = await Promise.all(
    names.map(async (name) => ({ name, command: (await loadCommand(name)) as AnyCommand })),
  );
  commands.sort((one, other) => (one.command.rank ?? names.length) - (other.command.rank ?? names.length));
  for (const { name, command } of commands) define(program.command(name), command, terminal);
  return program;
}

/** Gives the exit code: 0 done, 1 a gate or check failed, 2 bad input, 130 interrupted. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    const program = await createProgram(args, terminal);
    if (args.length === 0) program.help();
    await program.parseAsync(args, { from: "user" });
    return 0;
  } catch (error) {
    if (error instanceof CheckFailed) return 1;
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const isInterrupted = error instanceof Error && error.name === "AbortError";
    if (!isInterrupted && !(error instanceof InputError)) throw error;
    terminal.warn(isInterrupted ? "Interrupted.\n" : `error: ${printable(error.message)}\n`);
    return isInterrupted ? 130 : 2;
  }
}
