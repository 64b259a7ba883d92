import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { InputError } from "../io/input-error.js";
import { printable } from "../io/terminal-text.js";

/** Each command's flags and action are in the file of its name, which is loaded only when it is asked for. */
const COMMANDS: Readonly<Record<string, string>> = {
  split: "Split each policy's real-time gap into time and quality, and name the remedy",
  sweep: "The split along a range of schedules, and each policy's latency budget",
  play: "Play one policy on one schedule, and give its metrics",
  explain: "Find which disagreements with the teacher cost how much",
  train: "Train a decider by imitation or DAgger",
  analyze: "The split from a table of episodes that were played elsewhere",
  schedule: "Show what a schedule or a latency log amounts to",
  conveyor: "Cross policies with delays on an inspection line with a deadline",
  live: "Play the arms on the wall clock, and record them",
  fidelity: "Check that the emulator reproduces live recordings",
  verify: "Replay Doom traces, and compare every recorded state",
  serve: "Serve a decider over HTTP, in the System One format",
  deferral: "Measure offline what deferring unsure answers to a thinker gains",
  switch: "Measure in the loop when asking a slow thinker pays",
  bounds: "Compute both sides of Propositions 1 and 2 on a finite world",
  bias: "Measure how far matching only the skipped share misleads",
  study: "Freeze, run or size a preregistered study",
  worker: "Take jobs from a queue, for runs on many machines",
};

async function createProgram(args: readonly string[]): Promise<Command> {
  const program = new Command("tickgap")
    .description("Is a policy worse in real time because its answers are late, or because they are worse?")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .addHelpText("after", "\nExample:\n  tickgap split --policy original --schedule fixed:60ms")
    .exitOverride();
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name !== wanted) continue;
    const { define }: { define(command: Command): void } = await import(`./commands/${name}.js`);
    define(command);
  }
  return program;
}

/** Exit codes: 0 done, 1 a gate or check failed, 2 bad input, 130 interrupted. */
export async function main(args: readonly string[]): Promise<void> {
  try {
    const program = await createProgram(args);
    if (args.length === 0) program.help();
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : 2;
    } else if (error instanceof InputError) {
      console.error(`error: ${printable(error.message)}`);
      process.exitCode = 2;
    } else if (error instanceof Error && error.name === "AbortError") {
      console.error("Interrupted.");
      process.exitCode = 130;
    } else {
      throw error;
    }
  }
}
