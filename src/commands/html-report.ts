import { commandPieces } from "../run/command-line.js";

import type { Files } from "../run/out-folder.js";
import type { Result } from "../run/result.js";
import { loadCommand } from "./command.js";
import { COMMANDS } from "./list.js";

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
    ? renderPage(command.view(result), result, commandPieces(name, command.options, result.plan.options))
    : {};
}
