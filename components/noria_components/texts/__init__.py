"""What only text classification has: n-grams, fine-tuning, and the plan that chooses among them."""
