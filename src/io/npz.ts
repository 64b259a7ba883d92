// NumPy's .npy and .npz formats, written piece by piece.
import { createWriteStream } from "node:fs";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ZipFile } from "yazl";

export interface StreamedArray {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  /** In C order. */
  bytes(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

/** Version 1.0: a magic word, the length of a Python dict, and that dict, padded to a multiple of 64 bytes. */
function headerOf({ dtype, shape }: StreamedArray): Buffer {
  const dict = `{'descr': '${dtype}', 'fortran_order': False, 'shape': (${shape.map((length) => `${length},`).join(" ")})}`;
  const header = Buffer.from(
    `\x93NUMPY\x01\x00..${dict}`.padEnd(64 * Math.ceil((dict.length + 11) / 64) - 1).concat("\n"),
    "latin1",
  );
  header.writeUInt16LE(header.length - 10, 8);
  return header;
}

/** The same arrays give the same bytes. */
export async function writeNpz(
  path: string,
  arrays: readonly StreamedArray[],
  signal?: AbortSignal,
): Promise<void> {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const entry = {
    mtime: new Date(1980, 0, 1),
    forceDosTimestamp: true,
    forceZip64Format: true,
    compressionLevel: 1,
  };
  for (const array of arrays) {
    const pieces = async function* (): AsyncIterable<Uint8Array> {
      yield headerOf(array);
      yield* array.bytes();
    };
    zip.addReadStreamLazy(`${array.name}.npy`, entry, (give) =>
      give(
        null,
        Readable.from(pieces(), { objectMode: false }).on("error", (error) => output.destroy(error)),
      ),
    );
  }
  zip.end();
  await pipeline(output, createWriteStream(path, { flush: true }), { signal });
}
