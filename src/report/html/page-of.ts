import type { Result } from "../../study/run/result.js";
import { biasPage } from "./pages/bias.js";
import { boundsPage } from "./pages/bounds.js";
import { conveyorPage } from "./pages/conveyor.js";
import { deferralPage } from "./pages/deferral.js";
import { explainPage } from "./pages/explain.js";
import { livePage } from "./pages/live.js";
import { playPage } from "./pages/play.js";
import { splitPage } from "./pages/split.js";
import { studyPage } from "./pages/study.js";
import { sweepPage } from "./pages/sweep.js";
import { switchPage } from "./pages/switch.js";
import { trainPage } from "./pages/train.js";
import type { Page } from "./parts.js";

/** By command. Each takes that command's own kind of result. */
const PAGES: Readonly<Record<string, (result: never) => Page>> = {
  split: splitPage,
  analyze: splitPage,
  sweep: sweepPage,
  play: playPage,
  conveyor: conveyorPage,
  live: livePage,
  train: trainPage,
  deferral: deferralPage,
  switch: switchPage,
  explain: explainPage,
  bounds: boundsPage,
  bias: biasPage,
  study: studyPage,
};

/** Undefined for a command that has no page, such as `verify`. */
export function pageOf(result: Result): Page | undefined {
  return PAGES[result.plan.command]?.(result as never);
}
