# The functions of chen2019.yaml, with `auto` and with spans.
replicas: 3
functions: chen2019
sample_sizes: [small, large]
noise: [0, 0.05]
models:
  - auto
  - krg-ga
  - lssvr-ga
  - lssvr-sp
  - krg-hdmr
  # A width of 1 on the unit cube.
  - {name: rbf-ga, label: rbf-ga-unit, params: {epsilon: 1}}
studies:
  accuracy: {}
  span: {concepts: 5}
  sensitivity: {models: false}
