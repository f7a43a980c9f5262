"""Method: the estimator that every clock is. Columns, units, imputation, groups and saving are parts that it uses."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from bacalc_bench.data.changes import describe_changes
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.model_file import SAVABLE_IMPUTERS, ModelFile, store_fit
from bacalc_bench.methods.steps import Steps
from bacalc_bench.support.errors import BacalcWarning, InputError


@dataclass(eq=False, repr=False)
class Method(Steps):
    """A biological-age method, as a scikit-learn estimator that takes DataFrames.

    `get_method` gives the built-in ones. To write your own, subclass it as a dataclass whose fields are its options,
    define `fit_group` and `score_group`, and pass the class to `register_method`.

    Parameters
    ----------
    markers : list of str
        Column names in any ordinary spelling, or `map`, `log(NAME)`, `log10(NAME)` and `log1p(NAME)`.
    name : str
        What messages and tables call it.
    age : str
        The column of age in years.
    by : str, optional
        A grouping column. Each group is imputed and fitted by itself.
    impute : {"none", "median", "mean", "knn", "mice", "lowrank"}
        Fitted on the training rows and frozen.
    max_missing : float
        The largest share of the markers that a person may lack and still be scored.
    units : dict, optional
        The units of columns whose headers give none.
    weights : str, optional
        A column of sampling weights, for the methods that use them.
    screen : bool
        Take values that no living person has as missing, and refuse columns that look like a mixture of units.
    real : list of str
        Markers whose values are all real, and are never screened or refused.

    Attributes
    ----------
    fits_ : dict
        What `fit_group` gave for each group; the only group is "All" without `by`.
    notes_ : list of str
        What the user should know about the fit.
    kind : {"age", "rate", "score"}
        What the score is. Only an age has an acceleration. A subclass may set this and the following.
    needs_complete_rows : bool
        Whether a row that still lacks a marker after imputation is kept from the method.
    uses_weights : bool
        Whether `fit_group` takes account of ``sample.weights``.
    slow_to_refit : bool
        Whether the bootstrap and multiple imputation should leave it out.
    swayed_by_one_value : bool
        Whether one huge value can distort the fit. A method that works on ranks or trees sets it to False.
    fit_type : type
        What `fit_group` returns: a dict or a dataclass, of numbers and arrays.

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort
    >>> people = load_cohort("demo")
    >>> model = get_method("kdm", markers=["sbp", "bun", "hba1c"], impute="median").fit(people)
    >>> model.predict(people).shape
    (2000,)
    """

    def __post_init__(self) -> None:
        if not self.name:
            self.name = self._own_registration() or type(self).__name__

    # What a method itself defines

    def fit_group(self, sample: Sample) -> Any:
        """Fit one group. A subclass defines this.

        Parameters
        ----------
        sample : Sample
            The group's training rows, imputed. Each has an age.

        Returns
        -------
        dict or dataclass
            The fitted numbers. The `notes` of a dataclass reach the user.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> model = get_method("kdm", markers=["sbp", "bun", "hba1c"])
        >>> model.fit_group(model.read(load_cohort("demo"), training=True)).k.round(2)
        array([0.52, 0.11, 0.02])
        """
        return super().fit_group(sample)

    def score_group(self, fit: Any, sample: Sample) -> Outputs:
        """Score one group. A subclass defines this.

        Parameters
        ----------
        fit : dict or dataclass
            What `fit_group` gave for this group.
        sample : Sample
            The people to score, imputed, and in the units of the training data.

        Returns
        -------
        dict
            An array under "score", and any others for `details`. "accel" is needed only if the acceleration is
            not the score minus age.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> people = load_cohort("demo").dropna()
        >>> model = get_method("pca-dubina", markers=["sbp", "bun", "hba1c"]).fit(people)
        >>> list(model.score_group(model.fits_["All"], model.read(people)))
        ['score', 'BAS', 'BA']
        """
        return super().score_group(fit, sample)

    def parameters(self, fit: Any) -> dict[str, float]:
        """The fitted numbers that reports show and the bootstrap follows. A subclass may define this.

        Parameters
        ----------
        fit : dict or dataclass
            What `fit_group` gave.

        Returns
        -------
        dict
            Numbers by name.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> model = get_method("kdm", markers=["sbp", "bun", "hba1c"]).fit(load_cohort("demo"))
        >>> round(float(model.parameters(model.fits_["All"])["k: sbp"]), 2)
        0.52
        """
        return {}

    def equations(self, fit: Any) -> list[str]:
        """The fit as assignments that a calculator can evaluate, for reports. A subclass may define this.

        Parameters
        ----------
        fit : dict or dataclass
            What `fit_group` gave.

        Returns
        -------
        list of str
            Lines of Python, in the markers' names and `age`.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> model = get_method("kdm", markers=["sbp", "bun", "hba1c"]).fit(load_cohort("demo"))
        >>> [line.split()[0] for line in model.equations(model.fits_["All"])]
        ['BA_E', 'BA_EC']
        """
        return []

    # The estimator

    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        """Train the imputer and the method.

        Parameters
        ----------
        X : pandas.DataFrame
            The people, with their age and markers.
        y : None
            Ignored; scikit-learn passes it.

        Returns
        -------
        Method
            The method itself, fitted.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> list(get_method("kdm", markers=["sbp", "bun", "hba1c"], by="sex").fit(load_cohort("demo")).fits_)
        ['female', 'male']
        """
        sample = self.read(X, training=True)
        self.fit_sample(sample)
        for note in [*describe_changes(sample.changes), *self.notes_]:
            warnings.warn(note, BacalcWarning, stacklevel=2)
        return self

    def predict(self, X: pd.DataFrame) -> pd.Series:
        """Score people.

        Parameters
        ----------
        X : pandas.DataFrame
            The people.

        Returns
        -------
        pandas.Series
            Each row's score, on the same index; NaN for a row that gets none.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> get_method("phenoage-levine").predict(load_cohort("demo")).name
        'phenoage-levine'
        """
        outputs = self.score_prepared(self._to_score(X))
        return pd.Series(outputs["score"], index=X.index, name=self.name, copy=False)

    def acceleration(self, X: pd.DataFrame) -> pd.Series:
        """How much older than their age people are.

        Parameters
        ----------
        X : pandas.DataFrame
            The people.

        Returns
        -------
        pandas.Series
            Score minus age, or PPA's deviation, in years.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> get_method("phenoage-levine").acceleration(load_cohort("demo")).name
        'phenoage-levine_accel'
        """
        if not self.in_years:
            raise InputError(f"{self.name} is not in years, so it has no acceleration.")
        sample = self._to_score(X)
        return pd.Series(self.measure(self.score_prepared(sample), sample), index=X.index, name=f"{self.name}_accel")

    def details(self, X: pd.DataFrame) -> pd.DataFrame:
        """Everything that the method says of each person.

        Parameters
        ----------
        X : pandas.DataFrame
            The people.

        Returns
        -------
        pandas.DataFrame
            Every output, and a `note`: why a row has no score, that it is extreme, what was screened or imputed.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> list(get_method("phenoage-levine").details(load_cohort("demo")))
        ['score', 'accel', 'note']
        """
        sample = self.read_and_impute(X)
        return self.tabulate(self.score_prepared(sample), sample).set_axis(X.index)

    def save(self, path: str | Path) -> None:
        """Write the fitted model as JSON, for `load_model`.

        Parameters
        ----------
        path : path
            The file.

        Examples
        --------
        >>> from bacalc_bench import KDM, load_cohort, load_model
        >>> KDM(["sbp", "bun", "hba1c"]).fit(load_cohort("demo")).save("kdm.json")
        >>> load_model("kdm.json").markers
        ['sbp', 'bun', 'hba1c']
        """
        self.require_fit()
        ModelFile(
            name=self.name,
            implementation=self._name_to_save_under(),
            options=self.get_params(),
            scales=self.scales_,
            imputation=self.imputation_,
            fits={group: store_fit(fit) for group, fit in self.fits_.items()},
            notes=self.notes_,
        ).write(Path(path))

    def _to_score(self, people: pd.DataFrame) -> Sample:
        """For the calls that give no notes with their result."""
        sample = self.read_and_impute(people)
        for note in describe_changes(sample.changes):
            warnings.warn(note, BacalcWarning, stacklevel=3)
        return sample

    def _own_registration(self) -> str | None:
        """Not that of a parent class, which would open the file as the parent."""
        return vars(type(self)).get("registered_as")

    def _name_to_save_under(self) -> str:
        if not self.savable or self.impute not in ("none", *SAVABLE_IMPUTERS):
            culprit = "Imputation by nearest neighbours" if self.savable else self.name
            raise InputError(
                f"{culprit} needs the training rows at every use, and a saved model holds nobody's row. "
                "Use --train instead, or another method or imputer."
            )
        registered_as = self._own_registration()
        if registered_as is None:
            raise InputError(f"Pass {type(self).__name__} to register_method first, or its file could not be opened.")
        return registered_as
