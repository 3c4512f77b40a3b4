"""How well a model predicts rows that it has not seen, and which model does so best."""
