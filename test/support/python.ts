import { spawnSync } from "node:child_process";

/** The interpreter that the tests use. */
export const PYTHON = process.env.TICKGAP_TEST_PYTHON ?? "python3";

/** Whether it has all of these packages. Tests that need them show as skipped otherwise. */
export function pythonHas(...packages: string[]) {
  const probe = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))";
  return spawnSync(PYTHON, ["-c", probe, ...packages]).status === 0;
}

/** LeRobot needs a newer Python and other versions of many packages, so it has an environment of its own. */
export const LEROBOT_PYTHON = process.env.TICKGAP_TEST_LEROBOT_PYTHON;
