# yaml-language-server: $schema=../schema/study.json
title: "Table 4: the replication"
notes: >-
  The paper's S skipped 8.5% of ticks. DAgger gains us nothing, over five training seeds too. Our decider's
  errors come from the sentence's lost order, which more states do not restore. Whether the paper's has that
  fault is unknown.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:8.5%
seeds: 860000..860099
unit: game
baseline: O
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
  - name: "DAgger decider, N"
    contrast: score
    arm: N
    published: { estimate: 84.2 }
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
  - name: "Quality, S − N"
    contrast: quality
    arm: N
    above: 0
    published: { estimate: 3.7, low: 0.8, high: 6.6 }
  - name: "Improvement, N − O"
    contrast: improvement
    arm: N
    above: 0
    published: { estimate: 2.6, low: 0.4, high: 4.9 }
