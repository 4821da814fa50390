"""Scoring a dataset or a file with a published model: the steps of `batch_predict`, and its timetables."""
