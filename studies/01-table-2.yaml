# yaml-language-server: $schema=../schema/study.json
title: "Table 2: time and quality"
notes: >-
  The paper played live, and its arms skipped 8.6% of ticks on average. We skip that share independently.
  Our decider is stronger than the paper's: it is our reading of its sentence and encoder, and its training
  seed happens to be the best of five. Our T0 is low on these 30 seeds alone: on those of Table 4 it agrees.
scene: defend-the-center
arms:
  O: original
schedules:
  - iid:8.6%
seeds: 850000..850029
unit: game
hypotheses:
  - name: "Teacher at zero latency, T0"
    contrast: score
    arm: teacher
    schedule: none
    published: { estimate: 95.5 }
  - name: "Teacher waiting, S"
    contrast: score
    arm: teacher
    published: { estimate: 86.8 }
  - name: "Original decider, O"
    contrast: score
    published: { estimate: 80.0 }
  - name: "Time, T0 − S"
    contrast: time
    above: 0
    published: { estimate: 8.7, low: 6.6, high: 10.9 }
  - name: "Quality, S − O"
    contrast: quality
    above: 0
    published: { estimate: 6.8, low: 4.5, high: 8.8 }
