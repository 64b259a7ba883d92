// An action is the sum of the buttons that are down. The bits are those of trace files.
export const TURN_LEFT = 1;
export const TURN_RIGHT = 2;
export const ATTACK = 4;
export const MOVE_LEFT = 8;
export const MOVE_RIGHT = 16;
export const MOVE_FORWARD = 32;
export const MOVE_BACKWARD = 64;
export const ALL_BUTTONS = 127;
