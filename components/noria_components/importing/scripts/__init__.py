"""What runs in a guest. Each script is copied there alone, so it imports nothing of Noria's.

As a program, a script converts a model. Its `load` gives the function through which the source answers.
"""
