# After Dasari et al. (2020). docs/studies.md says which settings are this project's.
replicas: 10
functions: dasari2020
sampling: maximin
sample_sizes: 410
test_sampling: maximin
test_size: 1000
models:
  - {name: rf, params: {tuning: cv}}
  - {name: mars, params: {tuning: cv}}
  - {name: rf, label: rf-untuned, params: {tuning: none}}
  - {name: mars, label: mars-untuned, params: {tuning: none}}
studies:
  accuracy: {}
  span: {concepts: 100, optimizer: cmaes, evaluations: 1000, box: data}
