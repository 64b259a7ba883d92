# yaml-language-server: $schema=../schema/study.json
title: "Table S2: matched schedules against matched shares"
notes: >-
  The paper replayed schedules that it had recorded for S, O and N, which are not published. We skip their
  shares, 9.6%, 8.6% and 8.2%, independently. So the bias here comes from the shares alone, and not from the
  skips' run lengths. The disagreements are those of Table 4: a stronger O, and no gain from DAgger.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:9.6%
  - iid:8.6%
  - iid:8.2%
seeds: 860000..860049
unit: game
baseline: O
hypotheses:
  - name: Bias for O
    contrast: score
    arm: teacher
    schedule: iid:9.6%
    above: -2
    below: 2
    minus: { schedule: "iid:8.6%" }
    published: { estimate: -2.7, low: -6.2, high: 0.5 }
  - name: Bias for N
    contrast: score
    arm: teacher
    schedule: iid:9.6%
    above: -2
    below: 2
    minus: { schedule: "iid:8.2%" }
    published: { estimate: -2.2, low: -6.2, high: 1.6 }
  - name: "Quality of O, schedules matched"
    contrast: quality
    arm: O
    schedule: iid:8.6%
    above: 0
    published: { estimate: 7.1, low: 3.7, high: 10.6 }
  - name: "Quality of N, schedules matched"
    contrast: quality
    arm: N
    schedule: iid:8.2%
    published: { estimate: -0.2, low: -2.5, high: 2.1 }
  - name: "Quality of O, shares matched"
    contrast: score
    arm: teacher
    schedule: iid:9.6%
    minus: { arm: O, schedule: "iid:8.6%" }
    published: { estimate: 4.4, low: 0.2, high: 8.9 }
  - name: "Quality of N, shares matched"
    contrast: score
    arm: teacher
    schedule: iid:9.6%
    minus: { arm: N, schedule: "iid:8.2%" }
    published: { estimate: -2.5, low: -6.7, high: 1.8 }
  - name: N − O on the schedule of N
    contrast: improvement
    arm: N
    schedule: iid:8.2%
    above: 0
    published: { estimate: 4.8, low: 1.8, high: 7.6 }
