# yaml-language-server: $schema=../schema/study.json
title: "Section 6.9: what tick conversion hides"
notes: >-
  The decider answers within a tick, so its tick conversion is paused play. The paper does not give the
  skipped share of the live run, so we take that of Table 2. Our decider is stronger, as in Table 2.
scene: defend-the-center
arms:
  O: original
schedules:
  - iid:8.6%
seeds: 850000..850029
unit: game
hypotheses:
  - name: Tick-converted
    contrast: score
    schedule: paused
    published: { estimate: 98.6 }
  - name: On the real clock
    contrast: score
    published: { estimate: 83.8 }
  - name: Loss that conversion hides
    contrast: score
    schedule: paused
    above: 10
    minus: { schedule: "iid:8.6%" }
    published: { estimate: 14.8, low: 10.6, high: 19.4 }
