# Dasari's first experiment, on published tables: docs/studies.md says where to get them.
# A response is linear here if a least-squares plane explains at least 95% of its variance.
replicas: 1
datasets:
  - {name: irsn5d, path: ../data/irsn5d/dataIRSN5D.txt.gz, targets: keff, response: nonlinear}
  - name: crashbox
    path: ../data/crashbox/MODELS_DATABASE_complete_TV.xlsx
    inputs: [Thickness, Velocity]
    targets:
      [Peak_Impact_Force_KN, Energy_Absorbed_KJ, Deformation_CB_mm, Mean_impact_force_KN, Mass_CB_g]
    response:
      Peak_Impact_Force_KN: linear
      Energy_Absorbed_KJ: linear
      Deformation_CB_mm: nonlinear
      Mean_impact_force_KN: nonlinear
      Mass_CB_g: linear
  - name: truss
    path: ../data/truss/parameters.csv
    join: ../data/truss/outputs.csv
    targets: [deflection, weight]
    response: {deflection: nonlinear, weight: linear}
  - name: energy
    path: ../data/energy_efficiency/ENB2012_data.csv
    targets: [Y1, Y2]
    response: nonlinear
  - {name: yacht, path: ../data/yacht/yacht_hydrodynamics.data, targets: x7, response: nonlinear}
models:
  - {name: rf, params: {tuning: cv}}
  - {name: mars, params: {tuning: cv}}
  - auto
