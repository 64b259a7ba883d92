# yaml-language-server: $schema=../schema/study.json
title: "Table 5: a second host, and the input share"
notes: >-
  The paper's second host skipped 0.085% of ticks, and its first about 8.5%. Our sentence teacher makes the
  teacher's every choice, so its input share is exactly 0. The paper's stops firing at under 5 bullets.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:0.085%
  - iid:8.5%
seeds: 860000..860099
unit: game
baseline: O
hypotheses:
  - name: "Host 2, time"
    contrast: time
    schedule: iid:0.085%
    below: 2
    published: { estimate: -0.1, low: -0.4, high: 0.0 }
  - name: "Host 2, quality of O"
    contrast: quality
    arm: O
    schedule: iid:0.085%
    above: 0
    published: { estimate: 5.6, low: 3.7, high: 7.5 }
  - name: "Host 2, N − O"
    contrast: improvement
    arm: N
    schedule: iid:0.085%
    above: 0
    published: { estimate: 3.1, low: 1.1, high: 5.2 }
  - name: "Host 1, input, S − SS"
    contrast: input
    arm: N
    schedule: iid:8.5%
    below: 2
    published: { estimate: -1.3, low: -3.7, high: 1.1 }
  - name: "Host 1, policy, SS − N"
    contrast: policy
    arm: N
    schedule: iid:8.5%
    above: 0
    published: { estimate: 3.2, low: 0.7, high: 5.7 }
