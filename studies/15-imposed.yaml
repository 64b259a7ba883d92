# yaml-language-server: $schema=../schema/study.json
title: "Section 6.2: one schedule imposed on every arm"
notes: >-
  The paper imposed gaps that it had recorded, which skipped 8.8% of ticks and are not published. We skip that
  share independently, with the same gaps in every arm. [Live play](live.md#measured-agreement) has a small run
  on ViZDoom, and the last table here has the disagreement.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:8.8%
seeds: 887000..887099
unit: game
baseline: O
hypotheses:
  - name: "Time, T0 − Tw"
    contrast: time
    above: 0
    published: { estimate: 9.8, low: 8.5, high: 11.2 }
  - name: "Quality, Tw − O"
    contrast: quality
    arm: O
    above: 0
    published: { estimate: 5.8, low: 4.0, high: 7.5 }
  - name: "Quality, Tw − N"
    contrast: quality
    arm: N
    above: 0
    published: { estimate: 2.8, low: 1.5, high: 4.1 }
  - name: "Improvement, N − O"
    contrast: improvement
    arm: N
    above: 0
    published: { estimate: 3.1, low: 1.1, high: 5.0 }
