import { flagOf } from "../io/input-error.js";
import { flagsOf } from "../run/options.js";
import type { Files } from "../run/out-folder.js";
import type { Plan, Result } from "../run/result.js";
import { type Command, loadCommand } from "./command.js";
import { COMMANDS } from "./list.js";

/** One word for a POSIX shell. */
function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The command line that a plan stands for, with its defaults written out. */
function rerunOf(name: string, { options }: Command, plan: Plan): string[] {
  const flags = flagsOf(options).sort((one, other) => Number(other.isArgument) - Number(one.isArgument));
  const pieces = flags.flatMap(({ name: key, isArgument }) =>
    [plan.options[key] ?? []].flat().flatMap((value) => {
      const text = String(value);
      const isDashed = text.startsWith("-");
      if (isArgument) return quote(isDashed ? `./${text}` : text);
      if (typeof value === "boolean") return value ? flagOf(key) : [];
      return `${flagOf(key)}${isDashed ? "=" : " "}${quote(text)}`;
    }),
  );
  return [`tickgap ${name}`, ...pieces];
}

/**
 * A command's result as `report.html`, which works offline, and each of its plots as an SVG file. The same result
 * gives the same bytes. The per-game pairs need its `rows`, and the replay and the run lengths its `reportData`.
 *
 * @example
 * await split({ policy: "original" }, { out: "results", report: htmlReport });
 */
export async function htmlReport(saved: Result): Promise<Files> {
  // The plotting libraries are slow to load, and most runs never need them.
  const [{ renderPage }, { upgradeResult }] = await Promise.all([
    import("../report/page/document.js"),
    import("./upgrade-result.js"),
  ]);
  const result = upgradeResult(saved);
  const { command: own } = result.plan;
  if (!Object.hasOwn(COMMANDS, own)) return {};
  const found = await loadCommand(own);
  const [name, command] =
    "subcommands" in found ? [`${own} run`, found.subcommands.run.command] : [own, found];
  return "view" in command
    ? renderPage(command.view(result), result, rerunOf(name, command, result.plan))
    : {};
}
