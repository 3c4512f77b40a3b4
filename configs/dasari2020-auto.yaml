# The first replicas of dasari2020.yaml, with `auto` and with exact spans.
replicas: 3
functions: dasari2020
sampling: maximin
sample_sizes: 410
test_sampling: maximin
test_size: 1000
models:
  - auto
  - {name: rf, params: {tuning: cv}}
  - {name: mars, params: {tuning: cv}}
studies:
  accuracy: {}
  span: {concepts: 100, optimizer: auto, box: data}
