import { isChunk } from "../../engine/policy.js";
import { type ArmSpec, loadArm } from "../../experiment/loaded-arm.js";
import { defineJob } from "../../run/job.js";

/** The length of the shortest chunk in one episode. Null unless every answer is a chunk. */
export const chunkLengthJob = defineJob(
  "chunk-length",
  import.meta.url,
  async (input: ArmSpec & { readonly seed: number }, machine) => {
    let shortest = Number.POSITIVE_INFINITY;
    await (await loadArm(input, machine)).play(input.seed, {
      observer(_, decision) {
        shortest = Math.min(shortest, isChunk(decision) ? decision.actions.length : 0);
      },
    });
    return shortest > 0 && Number.isFinite(shortest) ? shortest : null;
  },
);
