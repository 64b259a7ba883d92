export interface Row {
  /** Counted from 1. In a JSON document it is the record's number. */
  readonly line: number;
  /** Text, or JSON values. A key that a record lacks is undefined. */
  readonly cells: readonly unknown[];
}

/** What a format's reader hands to `Table`. */
export interface Grid {
  /** Empty for a column that has no name. */
  readonly names: readonly string[];
  /** What `Row.line` counts. */
  readonly counting: string;
  readonly separator?: string;
  readonly warnings?: readonly string[];
  /** Visits rows until `visit` returns true. */
  scan(visit: (row: Row) => unknown): void;
}
