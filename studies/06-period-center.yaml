# yaml-language-server: $schema=../schema/study.json
title: "Table 5 and Figure S5: the decision period in defend-the-center"
notes: >-
  Hk holds each decision for k more ticks, and L8 acts on the decision of 8 ticks before. As in the paper,
  deciding on every tick is best here, but our accuracy collapses at H4 and the paper's at H2. The cause is
  unknown. The paper played these arms live, and describes H8 both as 8 more ticks and as a decision every
  8; we take the first, under which H1 differs from H0, as in its figure. Our H8 fires about one shot a game,
  so its accuracy says little.
scene: defend-the-center
arms:
  H0: original
  H1: original,hold=1
  H2: original,hold=2
  H4: original,hold=4
  H8: original,hold=8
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
    minus: { arm: H0 }
    published: { estimate: -58.9, low: -67.6, high: -51.4 }
  - name: "Fresh against stale, H8 − L8"
    contrast: score
    arm: H8
    minus: { arm: L8 }
    published: { estimate: -7.8, low: -17.4, high: 1.2 }
