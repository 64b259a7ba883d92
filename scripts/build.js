// Compiles the source into dist/.
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
try {
  execSync("tsc", { stdio: "inherit" });
} catch {
  process.exit(1);
}
