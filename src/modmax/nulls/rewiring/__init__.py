"""Kernels that move links and weights at random: arrays and seeds in, lists of links out."""
