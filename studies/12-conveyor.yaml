# yaml-language-server: $schema=../schema/study.json
title: "Section 6.8: the conveyor"
notes: >-
  Cost per part on line A. The part families, the disposal table and the perception errors are ours, so only
  the shape can be expected to agree.
scene: conveyor
arms:
  D: original
schedules:
  - 0ms
  - 600ms
seeds: 950000..950009
unit: game
hypotheses:
  - name: Quality at no delay
    contrast: quality
    schedule: 0ms+3.7ms
    above: 0
    published: { estimate: 0.84, low: 0.64, high: 1.08 }
  - name: Interaction at 600 ms
    contrast: interaction
    schedule: 600ms+3.7ms
    below: 0
    published: { estimate: -0.84, low: -1.07, high: -0.65 }
  - name: Quality at 600 ms
    contrast: quality
    schedule: 600ms+3.7ms
    published: { estimate: 0 }
