# yaml-language-server: $schema=../schema/study.json
title: "Figure S12: the synthetic sweep"
notes: >-
  The paper emulated these same seven schedules. Its text gives the figures below. Our time component grows
  faster with the share. That is a property of the teacher, whose rules the paper gives only in part. Our
  deciders are stronger, as in Table 2.
scene: defend-the-center
arms:
  O: original
  N: dagger
schedules:
  - iid:0%
  - iid:4%
  - iid:8%
  - iid:12%
  - iid:16%
  - iid:20%
  - bursty:10%
seeds: 860000..860099
unit: game
baseline: O
hypotheses:
  - name: Time at 4%
    contrast: time
    schedule: iid:4%
    above: 0
    published: { estimate: 2.7, low: 1.0, high: 4.4 }
  - name: Time at 20%
    contrast: time
    schedule: iid:20%
    above: 0
    published: { estimate: 9.2, low: 7.2, high: 11.1 }
  - name: Quality of O at 0%
    contrast: quality
    arm: O
    schedule: iid:0%
    above: 0
    published: { estimate: 10.0, low: 8.0, high: 12.2 }
  - name: Quality of N at 0%
    contrast: quality
    arm: N
    schedule: iid:0%
    above: 0
    published: { estimate: 7.1, low: 5.4, high: 9.0 }
  - name: Quality of N at 20%
    contrast: quality
    arm: N
    schedule: iid:20%
    published: { estimate: 2.1 }
