import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def two_panels():
    """Two unrelated panels of three markers that go closely together. A fifth of the people lack the second."""
    random = np.random.default_rng(0)
    age = random.uniform(20, 80, 3000)
    first = (age[:, None] - 50) / 20 + random.normal(size=(3000, 1)) + 0.3 * random.normal(size=(3000, 3))
    second = random.normal(size=(3000, 1)) + 0.3 * random.normal(size=(3000, 3))
    second[::5] = np.nan
    columns = ["age", "a1", "a2", "a3", "b1", "b2", "b3"]
    return pd.DataFrame(np.column_stack([age, first, second]), columns=columns)
