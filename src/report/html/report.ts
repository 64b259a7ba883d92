import type { Files } from "../../study/run/out-folder.js";
import type { Result } from "../../study/run/result.js";
import { upgradeResult } from "../../study/upgrade-result.js";

/**
 * A command's result as `report.html`, which works offline, and each of its plots as an SVG file. The same result
 * gives the same bytes. The per-game pairs need its `rows`, and the replay and the run lengths its `exhibits`.
 *
 * @example
 * await split({ policy: "original" }, { out: "results", report: htmlReport });
 */
export async function htmlReport(result: Result): Promise<Files> {
  // The plotting libraries are slow to load, and most runs never need them.
  const [{ pageOf }, { renderDocument }] = await Promise.all([
    import("./page-of.js"),
    import("./document.js"),
  ]);
  const current = upgradeResult(result);
  const page = pageOf(current);
  return page ? renderDocument(page, current) : {};
}
