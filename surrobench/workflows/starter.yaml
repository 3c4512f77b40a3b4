# Run it with `surrobench run <this file>`. Paths are relative to this file.
seed: 0
replicas: 5                   # 50 for figures to publish

functions:                    # `surrobench list functions`; suites: chen2019, dasari2020
  - ishigami
  - {name: rosenbrock, dim: 4, uncertain: [x1, x2]}
  - name: beam
    formula: 4*F*L**3/(E*w*t**3)
    inputs: {F: [400, 600], L: [1, 2], E: [1.9e11, 2.1e11], w: [0.02, 0.05], t: [0.02, 0.05]}
# Inputs may also be 1e-3:10:log, 2..8, "Al,Ti" or "normal(5000, 10%)".
# - {name: mine, python: "sim.py:stress", inputs: {a: [0, 1], b: [0, 5]}}
# - {name: solver, command: [./solve], inputs: {a: [0, 1], b: [0, 5]}, outputs: [mass, stress]}
# - name: bracket             # `surrobench simulate` runs it at the rows of a table
#   command: [./solve, deck.inp]
#   template: deck.inp        # with {{ t }} where the value goes
#   inputs: {t: [1, 4]}
#   outputs: {mass: {file: out.res, pattern: 'MASS\s+(\S+)'}}

# datasets:                   # your own runs, cross-validated
#   - {path: runs.csv, targets: [life, mass], ignore: [id], uncertain: [T1, T2]}

sampling: [lhs]               # `surrobench list designs`
sample_sizes: [20d]           # small, large, a number of points, or a multiple of the inputs
noise: [0]                    # as a share of the function's standard deviation

models:                       # `surrobench list models`
  - auto
  - krg-ga
  - rbf-sp
  - lssvr-ga
  - rf
  - mars
# - {name: rf, label: rf-500, params: {trees: 500}, tune: {mtry: [1, 2]}}
# - {class: sklearn.svm.SVR, label: svr, tune: {C: [1, 10, 100]}}

studies:
  accuracy: {}
  span: {concepts: 20}        # max - min of the output over the uncertain inputs
# sensitivity: {}             # Sobol indices and the order of interaction
# reliability: {}             # runs to a failure probability, for functions with `limits`
# optimization: {}            # runs to an optimum, for functions with `minimize` or `maximize`

# timeout: 600                # seconds for one cell
# require:                    # exit with 3 unless this holds
#   - {model: krg-ga, problem: beam, nrmse_below: 0.1}
