"""KDM's sums in bare NumPy, with no names, checks or missing values: the floor for the Python API."""

import numpy as np


def bare_kdm(x: np.ndarray, age: np.ndarray) -> np.ndarray:
    n, m = x.shape
    centred_age, mean = age - age.mean(), x.mean(axis=0)
    centred, age_squares = x - mean, centred_age @ centred_age
    k, squares = centred_age @ centred / age_squares, np.einsum("ij,ij->j", centred, centred)
    s2 = (squares - k**2 * age_squares) / (n - 1)
    signal, r = np.abs(k) / np.sqrt(s2), np.abs(k) * np.sqrt(age_squares / squares)
    r_char, weight = signal @ r / signal.sum(), signal @ signal
    numerator = centred @ (k / s2) + weight * age.mean()
    s2_ba = np.var(numerator / weight - age) - (1 - r_char**2) / r_char**2 * np.ptp(age) ** 2 / 12 / m
    return (numerator + age / s2_ba) / (weight + 1 / s2_ba)
