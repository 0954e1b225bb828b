"""Partially observable Markov decision processes (POMDPs): their models, the game that plays one, and the
hunt.
"""
