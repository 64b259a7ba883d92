import { SingleBar } from "cli-progress";
import type { Progress } from "../run/context.js";

export interface ProgressBar {
  update(progress: Progress): void;
  /** Takes the bar off the screen until the next update. */
  clear(): void;
}

/** A bar on stderr. It draws nothing unless that is a terminal. */
export function createProgressBar(): ProgressBar {
  const bar = new SingleBar({
    format: "{activity} {bar} {percentage}%, {eta_formatted} left",
    barsize: 30,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    clearOnComplete: true,
    etaBuffer: 100,
    gracefulExit: false,
  });
  return {
    update({ activity, done, total }) {
      if (!bar.isActive) bar.start(total, 0, { activity });
      bar.update(done);
      if (done >= total) bar.stop();
    },
    clear: () => bar.stop(),
  };
}
