# yaml-language-server: $schema=../schema/study.json
title: "Table 5 and Figure S5: the decision period in deadly-corridor"
notes: >-
  The arms are those of the study before. As in the paper, long holds pay, because the teacher is poor. The
  paper does not say how near an enemy must be for it to sidestep, and the reward depends strongly on that.
  Our stale decider beats the held one, as our teacher does.
scene: deadly-corridor
arms:
  H0: original
  H1: original,hold=1
  H2: original,hold=2
  H4: original,hold=4
  H8: original,hold=8
  L8: original,stale=8
schedules:
  - none
seeds: 870000..870199
unit: game
hypotheses:
  - name: H0
    contrast: score
    arm: H0
    published: { estimate: 58.8 }
  - name: H1
    contrast: score
    arm: H1
    published: { estimate: 36.9 }
  - name: H2
    contrast: score
    arm: H2
    published: { estimate: 44.9 }
  - name: H4
    contrast: score
    arm: H4
    published: { estimate: 105.2 }
  - name: H8
    contrast: score
    arm: H8
    published: { estimate: 105.0 }
  - name: L8
    contrast: score
    arm: L8
    published: { estimate: 69.9 }
  - name: "Hold 1 tick, H1 − H0"
    contrast: score
    arm: H1
    below: 0
    minus: { arm: H0 }
    published: { estimate: -21.9, low: -35.6, high: -8.6 }
  - name: "Hold 4 ticks, H4 − H0"
    contrast: score
    arm: H4
    above: 0
    minus: { arm: H0 }
    published: { estimate: 46.4, low: 28.8, high: 64.2 }
  - name: "Fresh against stale, H8 − L8"
    contrast: score
    arm: H8
    above: 0
    minus: { arm: L8 }
    published: { estimate: 35.1, low: 19.3, high: 50.7 }
