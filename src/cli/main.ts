import { createRequire } from "node:module";
import { CommanderError, Command as Program } from "commander";
import { COMMAND_GROUPS } from "../commands/list.js";
import { InputError } from "../io/input-error.js";
import { printable } from "../io/terminal-text.js";
import type { Terminal } from "./terminal.js";

async function createProgram(
  args: readonly string[],
  terminal: Terminal,
  onFailedGate: () => void,
): Promise<Program> {
  const program = new Program("tickgap")
    .description("Measure what latency costs a policy in simulation, and find the cheapest cure.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .addHelpText("after", "\nExample:\n  tickgap cure --policy original --schedule fixed:60ms")
    .configureOutput({ writeOut: terminal.print, writeErr: terminal.warn })
    .exitOverride();
  const wanted = args[0] === "help" ? args[1] : args[0];
  const listed = Object.entries(COMMAND_GROUPS).flatMap(([group, own]) =>
    Object.entries(own).map((each) => [group, ...each]),
  );
  for (const [group, name, summary] of listed) {
    const command = program.command(name).description(summary).helpGroup(`${group}:`);
    if (name !== wanted) continue;
    const [{ define }, { loadCommand }] = await Promise.all([
      import("./define.js"),
      import("../commands/command.js"),
    ]);
    define(command, await loadCommand(name), terminal, onFailedGate);
  }
  return program
    .commandsGroup("More:")
    .helpCommand("help [command]", "Show a command's flags and an example");
}

/** Gives the exit code: 0 done, 1 a gate or check failed, 2 bad input, 130 interrupted. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  let exitCode = 0;
  try {
    const program = await createProgram(args, terminal, () => {
      exitCode = 1;
    });
    if (args.length === 0) program.help();
    await program.parseAsync(args, { from: "user" });
    return exitCode;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    const isInterrupted = error instanceof Error && error.name === "AbortError";
    if (!isInterrupted && !(error instanceof InputError)) throw error;
    terminal.warn(
      isInterrupted
        ? "Interrupted.\n"
        : `error: ${printable(error.message)} [${(error as InputError).code}]\n`,
    );
    return isInterrupted ? 130 : 2;
  }
}
