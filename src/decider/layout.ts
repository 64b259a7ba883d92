// The network's sizes, and where everything lies in the kernel's memory. The kernel imports this file too, so it
// must stay valid AssemblyScript: whole-number constants alone.

export const SENTENCE_FEATURES = 1024;
export const CANDIDATE_FEATURES = 757;
export const OVERLAP_FEATURES = 4;
export const FIRST_OVERLAP = SENTENCE_FEATURES + CANDIDATE_FEATURES;
export const FEATURES = FIRST_OVERLAP + OVERLAP_FEATURES;
export const EMBED_UNITS = 128;
export const CONTEXT_UNITS = 96;
export const MAX_CANDIDATES = 4096;

// Each tensor's first index among the parameters. A matrix has one row per input.
export const EMBED_WEIGHT = 0;
export const EMBED_BIAS = EMBED_WEIGHT + FEATURES * EMBED_UNITS;
export const CONTEXT_WEIGHT = EMBED_BIAS + EMBED_UNITS;
export const CONTEXT_BIAS = CONTEXT_WEIGHT + 3 * EMBED_UNITS * CONTEXT_UNITS;
export const SCORE_WEIGHT = CONTEXT_BIAS + CONTEXT_UNITS;
export const SCORE_BIAS = SCORE_WEIGHT + CONTEXT_UNITS;
export const PARAMETERS = SCORE_BIAS + 1;

// Byte addresses of what the kernel shares with its caller. All values take four bytes.
export const PARAMETER_BYTES = ((PARAMETERS * 4 + 63) >> 6) << 6;
export const WEIGHTS_AT = 1024;
export const GRADIENT_AT = WEIGHTS_AT + PARAMETER_BYTES;
export const INPUT_ROWS_AT = GRADIENT_AT + PARAMETER_BYTES;
export const INPUT_VALUES_AT = INPUT_ROWS_AT + SENTENCE_FEATURES * 4;
export const OVERLAPS_AT = INPUT_VALUES_AT + SENTENCE_FEATURES * 4;
export const SCORES_AT = OVERLAPS_AT + MAX_CANDIDATES * OVERLAP_FEATURES * 4;
export const SLOPES_AT = SCORES_AT + MAX_CANDIDATES * 4;
export const PRIVATE_AT = SLOPES_AT + MAX_CANDIDATES * 4;
