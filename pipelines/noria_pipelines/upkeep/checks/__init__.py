"""Comparing Noria's database with each of the other stores."""
