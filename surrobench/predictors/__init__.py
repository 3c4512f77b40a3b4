"""What a fit yields: plain records, and the arithmetic that predicts from them.

A model file holds these records under the tags in `tags`, so their fields are a stored format.
"""
