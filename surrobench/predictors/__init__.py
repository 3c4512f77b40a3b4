"""What a fit yields: plain records, and the arithmetic that predicts from them."""
