# yaml-language-server: $schema=../schema/study.json
title: "Section S8.1: the teacher under tick conversion"
notes: >-
  The paper does not name the seeds of these runs. The steps fall at the same tick boundaries. Their heights
  depend on details of the teacher that the paper does not give, and at long latencies on few shots.
scene: defend-the-center
arms:
  teacher: teacher
schedules:
  - converted:20ms
  - converted:30ms
  - converted:50ms
  - converted:100ms
  - converted:200ms
  - converted:500ms
seeds: 860000..860099
unit: game
hypotheses:
  - name: 20 ms
    contrast: score
    schedule: converted:20ms
    published: { estimate: 99.5 }
  - name: 30 ms
    contrast: score
    schedule: converted:30ms
    published: { estimate: 87.8 }
  - name: 50 ms
    contrast: score
    schedule: converted:50ms
    published: { estimate: 87.8 }
  - name: 100 ms
    contrast: score
    schedule: converted:100ms
    published: { estimate: 44.4 }
  - name: 200 ms
    contrast: score
    schedule: converted:200ms
    published: { estimate: 16.1 }
  - name: 500 ms
    contrast: score
    schedule: converted:500ms
    published: { estimate: 0 }
