# After Chen, Wang, Ye and Hu (2019). docs/studies.md says which settings are this project's.
replicas: 50
functions: chen2019
sampling: [lhs, hss]
sample_sizes: [small, large]
noise: [0, 0.05]
models:
  - krg-ga
  - krg-sp
  - rbf-ga
  - rbf-sp
  - lssvr-ga
  - lssvr-sp
  - krg-hdmr
  - rbf-hdmr
  - svr-hdmr
  # A width of 1 in the units of an unscaled box such as [-2, 2].
  - {name: rbf-ga, label: rbf-ga-fixed, params: {epsilon: 4}}
studies:
  accuracy: {}
  sensitivity: {models: false}
