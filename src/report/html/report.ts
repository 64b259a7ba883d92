import type { Files } from "../../study/out-folder.js";
import type { Result } from "../../study/result.js";
import { renderDocument } from "./document.js";
import { playPage } from "./pages/play.js";
import { splitPage } from "./pages/split.js";
import { sweepPage } from "./pages/sweep.js";
import type { Page } from "./parts.js";

/** By command. Each takes that command's own kind of result. */
const PAGES: Readonly<Record<string, (result: never) => Page>> = {
  split: splitPage,
  analyze: splitPage,
  sweep: sweepPage,
  play: playPage,
};

/**
 * A command's result as `report.html`, which works offline, and each of its plots as an SVG file. The same result
 * gives the same bytes. The per-game pairs need its `rows`, and the replay and the run lengths its `exhibits`.
 *
 * @example
 * await split({ policy: "original" }, { out: "results", report: htmlReport });
 */
export async function htmlReport(result: Result): Promise<Files> {
  const page = PAGES[result.plan.command];
  return page ? renderDocument(page(result as never), result) : {};
}
