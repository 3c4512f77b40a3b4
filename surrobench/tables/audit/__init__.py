"""What is wrong or special in a user's table, found before any model is fitted."""
