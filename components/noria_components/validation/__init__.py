"""Data contracts: Great Expectations suites that are inferred from a table, edited, and enforced."""
