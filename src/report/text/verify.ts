import type { VerifyResult } from "../../study/verify.js";
import { plural } from "../numbers.js";

const MISMATCHES_SHOWN = 20;

export function renderVerify({ episodes, exact, mismatches }: VerifyResult): string {
  const lines = mismatches
    .slice(0, MISMATCHES_SHOWN)
    .map(
      ({ file, line, seed, tic, field, recorded, replayed }) =>
        `${file}, line ${line}: seed ${seed} differs at tic ${tic} in ${field}: recorded ${recorded}, replayed ${replayed}.`,
    );
  if (mismatches.length > lines.length)
    lines.push(`--json lists the other ${mismatches.length - lines.length}.`);
  return [...lines, `Exact: ${exact} of ${plural(episodes, "episode")}.`].join("\n");
}
