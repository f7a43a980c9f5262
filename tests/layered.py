"""A made-up cohort with three blocks of markers, of which few follow age."""

import numpy as np
import pandas as pd

BLOCKS = {"strong": "S::*", "weak": "W::*", "noise": "N::*"}
# The first markers of a block are those that follow age.
TELLING = 6
STRENGTHS = {"S": 0.9, "W": 0.5, "N": 0.0}


def layered_people(people=200, markers=120, seed=0):
    random = np.random.default_rng(seed)
    age = random.uniform(20, 80, people).round(1)
    tables = [pd.DataFrame({"id": np.arange(people), "age": age, "sex": random.integers(1, 3, people)})]
    for letter, strength in STRENGTHS.items():
        values = random.normal(size=(people, markers))
        values[:, :TELLING] += strength * (age[:, None] - 50) / 17
        tables.append(pd.DataFrame(values, columns=[f"{letter}::m{number}" for number in range(markers)]))
    return pd.concat(tables, axis="columns")


def columns_of(people, *letters):
    return [header for header in people if header.startswith(tuple(f"{letter}::" for letter in letters))]


def mean_error(scores, people):
    return np.abs(np.asarray(scores) - people["age"].to_numpy()).mean()
