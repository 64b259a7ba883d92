// Matrices of float32 in the kernel's memory, and what the kernel does with them.

import { startKernel } from "../io/kernel.js";

type Call = (...numbers: number[]) => number;
type Kernel = Readonly<
  Record<"addProduct" | "clear" | "transpose" | "activate" | "multiplyEach" | "sumOfSquares" | "adam", Call>
>;

/** The kernel takes rows in fours and columns in eights, so every size is a multiple of this. */
export const BLOCK = 8;
const PAGE_BYTES = 65_536;

export function padded(size: number): number {
  return BLOCK * Math.ceil(size / BLOCK);
}

/** A place in the memory. All four are in numbers, and not in bytes. */
export interface Matrix {
  readonly at: number;
  readonly rows: number;
  readonly columns: number;
  readonly stride: number;
}

export function rowsIn(matrix: Matrix, first: number, rows: number): Matrix {
  return { ...matrix, at: matrix.at + first * matrix.stride, rows };
}

export function columnsIn(matrix: Matrix, first: number, columns: number): Matrix {
  return { ...matrix, at: matrix.at + first, columns };
}

export class Matrices {
  private readonly kernel = startKernel<Kernel>("forecaster");
  /** The whole memory. It is replaced by each `create`. */
  numbers = new Float32Array(0);
  /** The kernel's own constants come first. */
  private used = 1024;

  create(rows: number, columns: number): Matrix {
    const { memory } = this.kernel;
    const at = this.used;
    this.used += rows * columns;
    memory.grow(Math.max(0, Math.ceil((4 * this.used - memory.buffer.byteLength) / PAGE_BYTES)));
    this.numbers = new Float32Array(memory.buffer);
    return { at, rows, columns, stride: columns };
  }

  clear({ at, stride, rows, columns }: Matrix): void {
    this.kernel.clear(4 * at, 4 * stride, rows, 4 * columns);
  }

  /** out += left · right, or with `transposes` leftᵀ · right. `out` and `right` give the sizes. */
  addProduct(out: Matrix, left: Matrix, right: Matrix, transposes = false): void {
    const [stride, step] = transposes ? [4, 4 * left.stride] : [4 * left.stride, 4];
    const { addProduct } = this.kernel;
    addProduct(
      4 * out.at,
      4 * out.stride,
      4 * left.at,
      stride,
      step,
      4 * right.at,
      4 * right.stride,
      out.rows,
      right.rows,
      4 * out.columns,
    );
  }

  setProduct(out: Matrix, left: Matrix, right: Matrix, transposes = false): void {
    this.clear(out);
    this.addProduct(out, left, right, transposes);
  }

  transpose(out: Matrix, matrix: Matrix): void {
    this.kernel.transpose(4 * out.at, 4 * matrix.at, matrix.rows, matrix.columns);
  }

  activate(units: Matrix, derivatives: Matrix): void {
    this.kernel.activate(4 * units.at, 4 * derivatives.at, 4 * units.stride, units.rows, 4 * units.columns);
  }

  multiplyEach(out: Matrix, factors: Matrix): void {
    this.kernel.multiplyEach(4 * out.at, 4 * factors.at, 4 * out.stride, out.rows, 4 * out.columns);
  }

  sumOfSquares({ at, rows, columns }: Matrix): number {
    return this.kernel.sumOfSquares(4 * at, 4 * rows * columns);
  }

  adam(
    { weights, gradient, mean, square }: Readonly<Record<"weights" | "gradient" | "mean" | "square", Matrix>>,
    { share, kept, rate, squareScale }: Readonly<Record<"share" | "kept" | "rate" | "squareScale", number>>,
  ): void {
    const size = 4 * weights.rows * weights.columns;
    this.kernel.adam(
      4 * weights.at,
      4 * gradient.at,
      4 * mean.at,
      4 * square.at,
      size,
      share,
      kept,
      rate,
      squareScale,
    );
  }
}
