functions:
  - name: beam
    command: [python3, beam.py, beam.inp]
    template: beam.inp
    inputs: {height: [60, 120], wall: [1, 4], webs: 2..4, material: "Al,Ti,Steel", load: [2000, 4000]}
    outputs:
      mass: {file: beam.res, pattern: 'MASS\s+(\S+)'}
      stress: {file: beam.res, pattern: 'MAX STRESS\s+(\S+)'}
      sag: {file: deflection.csv, column: w, take: last}
    uncertain: [load]
    timeout: 60
sample_sizes: 60
models: [krg-ga, quadratic]
