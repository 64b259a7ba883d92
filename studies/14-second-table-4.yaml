# yaml-language-server: $schema=../schema/study.json
title: "Second reading: Table 4"
notes: >-
  The teacher fires by a timer that starts when the ammunition drops. Both readings were chosen with the paper's
  figures in view. This one fits its quality component and its decision periods better, and its T0 worse.
scene: defend-the-center-timer
arms:
  O: original
schedules:
  - iid:8.5%
seeds: 860000..860099
unit: game
hypotheses:
  - name: "Teacher at zero latency, T0"
    contrast: score
    arm: teacher
    schedule: none
    published: { estimate: 94.3 }
  - name: "Teacher waiting, S"
    contrast: score
    arm: teacher
    published: { estimate: 87.9 }
  - name: "Original decider, O"
    contrast: score
    arm: O
    published: { estimate: 81.6 }
  - name: "Time, T0 − S"
    contrast: time
    above: 0
    published: { estimate: 6.5, low: 4.6, high: 8.3 }
  - name: "Quality, S − O"
    contrast: quality
    arm: O
    above: 0
    published: { estimate: 6.3, low: 3.9, high: 8.7 }
