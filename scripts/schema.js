// Writes schema/study.json, which editors use to check and complete study files.
import { writeFileSync } from "node:fs";
import { studyJsonSchema } from "../dist/commands/study/study-file.js";

writeFileSync("schema/study.json", `${JSON.stringify(studyJsonSchema(), null, 2)}\n`);
