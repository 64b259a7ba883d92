# yaml-language-server: $schema=../schema/study.json
title: "Table 5: a second scene"
notes: >-
  On the paper's second host every arm skipped about 1.5% of ticks. On its first, S skipped 10% and T0 1.4%.
  The paper does not give this scene's sentence. From ours both deciders learn to play as the teacher does,
  so quality is exactly 0.
scene: deadly-corridor
arms:
  O: original
  N: dagger
schedules:
  - iid:1.5%
  - iid:10%
seeds: 870000..870199
unit: game
baseline: O
hypotheses:
  - name: "Host 2, time"
    contrast: time
    schedule: iid:1.5%
    published: { estimate: 0.0, low: 0.0, high: 0.0 }
  - name: "Host 2, quality of O"
    contrast: quality
    arm: O
    schedule: iid:1.5%
    published: { estimate: -4.6, low: -10.2, high: -0.1 }
  - name: "Host 2, N − O"
    contrast: improvement
    arm: N
    schedule: iid:1.5%
    published: { estimate: -1.8, low: -7.5, high: 3.5 }
  - name: "Host 1, time"
    contrast: time
    schedule: iid:10%
    published: { estimate: -12.1, low: -25.7, high: 0.6 }
  - name: "Host 1, quality of O"
    contrast: quality
    arm: O
    schedule: iid:10%
    published: { estimate: 2.5, low: -17.0, high: 21.0 }
  - name: "Host 1, N − O"
    contrast: improvement
    arm: N
    schedule: iid:10%
    published: { estimate: 4.2, low: -15.7, high: 23.9 }
