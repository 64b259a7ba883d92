// Says what a file is when it is not UTF-8 text. Nothing here decodes it.

const SAVE = "Save it as UTF-8, which a spreadsheet calls CSV UTF-8.";
const UNPACK = "Unpack it, and give the table as CSV or JSON. Only gzip is read as it is.";
const EXPORT = "Save its table as CSV or JSON.";

/** By how the bytes begin, in hexadecimal. */
const KINDS: readonly (readonly [start: RegExp, description: string])[] = [
  [/^504b0[357]0[468]/, `it is a zip archive, as .xlsx and NumPy's .npz files are too. ${EXPORT}`],
  [/^(fd377a585a|425a683.314159|28b52ffd|377abcaf|.{514}7573746172)/, `it is an archive. ${UNPACK}`],
  [/^934e554d5059/, `it is a binary NumPy array. ${EXPORT}`],
  [/^(50415231|4152524f5731|d0cf11e0|89484446|53514c69746520|800[2-5])/, `it is a binary file. ${EXPORT}`],
  [/^(fffe0000|0000feff)/, `it is UTF-32 text. ${SAVE}`],
  [
    /^(fffe|feff|(..00){4}|(00..){4})/,
    `it is UTF-16 text, as Excel's "Unicode Text" and PowerShell's > write. ${SAVE}`,
  ],
];
const SAMPLE_BYTES = 1024;

/** For a file that is plainly no UTF-8 text. UTF-16 without its mark would decode, as text full of zeros. */
export function describeBinary(bytes: Buffer): string | undefined {
  const start = bytes.toString("hex", 0, SAMPLE_BYTES);
  const known = KINDS.find(([pattern]) => pattern.test(start))?.[1];
  return (
    known ?? (bytes.subarray(0, SAMPLE_BYTES).includes(0) ? `it is a binary file. ${EXPORT}` : undefined)
  );
}

export const OTHER_ENCODING = `its text is in another encoding than UTF-8, such as Windows-1252. ${SAVE}`;
