"""Optimisers of cheap functions, which advance many searches at once."""
