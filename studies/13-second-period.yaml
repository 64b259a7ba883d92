# yaml-language-server: $schema=../schema/study.json
title: "Second reading: the decision period"
notes: >-
  The teacher fires by a timer that starts when the ammunition drops, and the decider was trained on that teacher.
  Hk is a blocked loop, whose answer comes k ticks late and is then one more tick from its effect.
scene: defend-the-center-timer
arms:
  H0: original
  H1: original@blocked:1
  H2: original@blocked:2
  H4: original@blocked:4
  H8: original@blocked:8
  L8: original,stale=8
schedules:
  - none
seeds: 860000..860049
unit: game
hypotheses:
  - name: H0
    contrast: score
    arm: H0
    published: { estimate: 87.1 }
  - name: H1
    contrast: score
    arm: H1
    published: { estimate: 66.8 }
  - name: H2
    contrast: score
    arm: H2
    published: { estimate: 28.3 }
  - name: H4
    contrast: score
    arm: H4
    published: { estimate: 31.5 }
  - name: H8
    contrast: score
    arm: H8
    published: { estimate: 29.0 }
  - name: L8
    contrast: score
    arm: L8
    published: { estimate: 36.8 }
  - name: "Hold 2 ticks, H2 − H0"
    contrast: score
    arm: H2
    below: 0
    minus: { arm: H0, schedule: none }
    published: { estimate: -58.9, low: -67.6, high: -51.4 }
  - name: "Fresh against stale, H8 − L8"
    contrast: score
    arm: H8
    minus: { arm: L8, schedule: none }
    published: { estimate: -7.8, low: -17.4, high: 1.2 }
