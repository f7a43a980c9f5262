import numpy as np
import pytest

from bacalc_bench.agreement.rounding import rounding_of

EXACT = np.random.default_rng(0).uniform(5, 130, 300)
STORED = {
    "": EXACT,
    "0 decimals": np.round(EXACT),
    "2 decimals": np.round(EXACT, 2),
    "7 significant digits": np.array([float(f"{value:.7g}") for value in EXACT]),
    "single precision": EXACT.astype(np.float32).astype(float),
}


@pytest.mark.parametrize("words", STORED)
def test_rounding_is_recognised(words):
    errors, found = rounding_of(STORED[words])
    assert found == words
    assert (np.abs(STORED[words] - EXACT) <= errors + 1e-12).all()


def test_decimals_are_seen_through_single_precision():
    errors, words = rounding_of(np.round(EXACT, 2).astype(np.float32).astype(float))
    assert words == "2 decimals"
    assert (errors >= 0.005).all()
