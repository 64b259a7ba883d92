# yaml-language-server: $schema=../schema/study.json
title: "Third reading: Table 4"
notes: >-
  The demonstrations hold fire with an empty gun, while DAgger's labeller ignores the ammunition. The paper does
  not say so. It is an inference from its shot counts, and was chosen with its figures in view. One in ten of the rows
  with no enemy in view is kept. Five training seeds gain 0.5 [-0.4, 1.4] from DAgger.
scene: defend-the-center-timer
arms:
  O: third-original
  N: third-dagger
schedules:
  - iid:8.5%
seeds: 860000..860099
unit: game
baseline: O
hypotheses:
  - name: "Original decider, O"
    contrast: score
    arm: O
    published: { estimate: 81.6 }
  - name: "DAgger decider, N"
    contrast: score
    arm: N
    published: { estimate: 84.2 }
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
