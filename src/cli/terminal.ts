/** Where a command's words go, and what can stop it. */
export interface Terminal {
  /** To stdout. */
  print(text: string): void;
  /** To stderr. */
  warn(text: string): void;
  readonly signal: AbortSignal;
}
