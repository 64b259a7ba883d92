/** How this machine runs users' code. It is no part of a plan or a job, and never changes a result. */
export interface Machine {
  /** The Python interpreter for `.py` files and Gymnasium. The default is `python3`. */
  readonly python?: string;
  /** The socket of a Python program that holds the scene and the policies, which then stands in for every interpreter. */
  readonly caller?: string;
  /** Set where several workers run side by side, each with a Python of its own. */
  readonly sharesCores?: boolean;
  /** How long one call of a user's scene, policy or server may take before the run stops. */
  readonly timeoutMs: number;
}

export const DEFAULT_TIMEOUT_MS = 60_000;

/** Starting Python, importing a framework and reading a model get this long, however short the time-out is. */
const LEAST_LOADING_MS = 60_000;

/** The time-out of a request that imports or loads something. */
export function loadingTimeoutMs({ timeoutMs }: Machine): number {
  return Math.max(timeoutMs, LEAST_LOADING_MS);
}
