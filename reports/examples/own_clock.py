"""A KDM with a common slip, for own-clock.toml to find: it stops at BA_E."""

import numpy as np
import pandas as pd


def kdm(data: pd.DataFrame, train: pd.DataFrame) -> pd.Series:
    markers = train.drop(columns="age")
    k, q = np.polyfit(train["age"], markers, 1)
    w = k**2 / (markers - q - np.outer(train["age"], k)).var()
    return (data[markers.columns] - q) / k @ w / w.sum()
