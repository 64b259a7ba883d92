import { flagOf } from "../../study/run/options.js";
import type { Plan } from "../../study/run/plan.js";
import { markup } from "./markup.js";
import { paragraph, type Section } from "./parts.js";

/** The options that commands take as arguments, and not as flags. */
const POSITIONAL = ["file", "files"];

/** One word for a POSIX shell. */
function quote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The command that a plan stands for, with its defaults written out: an argument or a flag and its value in each item. */
function commandOf({ command, options }: Plan): string[] {
  const [words, flags] = [[`tickgap ${command}`], [] as string[]];
  for (const [key, given] of Object.entries(options)) {
    const flag = flagOf(key);
    for (const value of [given].flat()) {
      if (value === null || value === false) continue;
      const text = String(value);
      const isDashed = text.startsWith("-");
      if (POSITIONAL.includes(key)) words.push(quote(isDashed ? `./${text}` : text));
      else flags.push(value === true ? flag : `${flag}${isDashed ? "=" : " "}${quote(text)}`);
    }
  }
  return [...words, ...flags];
}

export function rerunSection(plan: Plan): Section {
  const files = Object.entries(plan.files);
  const command = commandOf(plan).map((item) => markup`<span>${item}</span> `);
  return {
    title: "Run it again",
    parts: [
      paragraph(`With tickgap ${plan.tickgap}. Add --out and a folder to get this page.`),
      markup`<pre class="command"><code>${command}</code></pre>`,
      files.length > 0 &&
        markup`<h3>SHA-256 of what it read</h3><dl>${files.map(([name, hash]) => markup`<dt>${name}</dt><dd><code>${hash}</code></dd>`)}</dl>`,
    ],
  };
}
