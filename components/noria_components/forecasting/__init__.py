"""The kind `forecasting`: its checks, its search and its test."""
