# A first look: nine models on four functions, with and without noise.
replicas: 5
functions: [ishigami, borehole, friedman, branin]
sample_sizes: [small, 20d]
noise: [0, 0.05]
models: [auto, krg-ga, krg-sp, rbf-sp, lssvr-ga, krg-hdmr, rf, mars, quadratic]
studies:
  accuracy: {}
  span: {concepts: 10}
