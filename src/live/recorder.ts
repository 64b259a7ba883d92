import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { AnyRecording, PlacedRecording } from "../emulator/recording.js";
import { withFileError } from "../io/files.js";

/** Writes episodes as they end, each arm to a file `live-N-ARM.jsonl`. N is new to the folder, so nothing is overwritten. */
export class Recorder {
  private prefix?: string;
  private readonly linesByFile = new Map<string, number>();

  constructor(private readonly folder: string) {}

  /** `arm` must be fit for a file's name. The place that is given back is relative to the folder. */
  add<Kind extends AnyRecording>(arm: string, recording: Kind): PlacedRecording<Kind> {
    this.prefix ??= `live-${this.lastNumber() + 1}`;
    const file = `${this.prefix}-${arm}.jsonl`;
    const path = join(this.folder, file);
    const line = (this.linesByFile.get(file) ?? 0) + 1;
    const text = `${JSON.stringify(recording)}\n`;
    withFileError("write", path, () =>
      line === 1 ? writeFileSync(path, text, { flag: "wx" }) : appendFileSync(path, text),
    );
    this.linesByFile.set(file, line);
    return { file, line, recording };
  }

  private lastNumber(): number {
    const names = withFileError("read", this.folder, () => readdirSync(this.folder));
    return names.reduce((last, name) => Math.max(last, Number(/^live-(\d+)-/.exec(name)?.[1] ?? 0)), 0);
  }
}
