functions:
  - {name: program, command: [./solve], inputs: {a: [0, 1], b: [0, 5]}}
  - {name: code, python: "sim.py:f", inputs: {a: [0, 1], b: [0, 5]}}
sample_sizes: 8
test_size: 10
replicas: 2
models: linear
