# yaml-language-server: $schema=../schema/study.json
title: Does a ranked sentence cure the original decider?
scene: defend-the-center
arms:
  original: original
  ranked: ranked
baseline: original
schedules: ["iid:8%"]
seeds: 880000..880099
metric: accuracy
hypotheses:
  - name: Waiting costs more than the margin
    contrast: time
    above: 2
  - name: Ranking helps
    contrast: improvement
    arm: ranked
    above: 0
  - name: Ranking leaves no quality component
    contrast: quality
    arm: ranked
    above: -2
    below: 2
