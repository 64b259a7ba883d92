# An inspection line, for: tickgap conveyor --line examples/line.yaml
# A key that is left out takes line A's value.
version: 1

speedMetersPerSecond: 0.8
spacingMeters: 0.16 # from one part to the next: here, one every 200 ms
distanceMeters: 0.5 # from the camera to the diverter: here, a deadline of 625 ms
tickMs: 10 # an answer takes effect on the controller's next tick
defectRate: 0.03 # or 3%
families: [housing, bracket, cover] # the kinds of part, all equally likely; line B adds gear and shaft

costs: # for each event, in any one currency
  escape: 250
  falseRejection: 12
  lineStop: 40
  escalation: 4
  rework: 2

buffer: # leave it out for a line that never stops
  capacity: 40
  partsPerMinute: 310 # how fast packing empties it
