"""The prediction log: one SQLite file for each model, which the gateway writes and the rest of Noria reads.

It is apart from Noria's database, so that the gateway logs with every other service down.
"""
