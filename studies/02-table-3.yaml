# yaml-language-server: $schema=../schema/study.json
title: "Table 3: the intervention"
notes: >-
  The paper's S skipped 8.3% of ticks, and we skip that share independently in every arm. Its deciders
  skipped up to 25% in two of five triads, which it says likely inflated both quality and the improvement.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:8.3%
seeds: 850000..850029
unit: game
baseline: O
hypotheses:
  - name: "Teacher waiting, S"
    contrast: score
    arm: teacher
    published: { estimate: 87.3 }
  - name: "DAgger decider, N"
    contrast: score
    arm: N
    published: { estimate: 82.8 }
  - name: "Original decider, O"
    contrast: score
    arm: O
    published: { estimate: 78.7 }
  - name: "Improvement, N − O"
    contrast: improvement
    arm: N
    above: 0
    published: { estimate: 4.1, low: 2.3, high: 5.9 }
  - name: "Quality, S − O"
    contrast: quality
    arm: O
    above: 0
    published: { estimate: 8.6, low: 6.8, high: 10.4 }
  - name: "Quality, S − N"
    contrast: quality
    arm: N
    above: 0
    published: { estimate: 4.5, low: 2.6, high: 6.3 }
  - name: "Time, T0 − S"
    contrast: time
    above: 0
    published: { estimate: 8.2, low: 5.3, high: 10.9 }
