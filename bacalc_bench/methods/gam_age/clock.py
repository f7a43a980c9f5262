"""The method gam-age."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.screening import Screening
from bacalc_bench.methods.by_group import Outputs, score_each_group
from bacalc_bench.methods.equations import by_marker
from bacalc_bench.methods.gam_age.fit import GAMAgeFit
from bacalc_bench.methods.gam_age.years import fit_clock
from bacalc_bench.methods.notes import OUTSIDE_TRAINING_AGES, Notes, first_that_applies
from bacalc_bench.methods.outcome_trained import OutcomeTrained
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

FEWEST_DEATHS = 20
# The work grows with the cube of the markers.
MOST_MARKERS = 300
EITHER_SEX = "either"


@dataclass(eq=False, repr=False, kw_only=True)
class GAMAge(OutcomeTrained):
    """The age at which people of the same sex have the person's hazard of death, by an additive Cox model.

    Each marker has a smooth curve, which may change with age and sex. How smooth is chosen from the training rows.
    It also takes the options of `Method` and of `OutcomeTrained`.

    Parameters
    ----------
    sex : str, optional
        A column of sex. Without one, everybody is compared with the people of either sex.
    curves : {"smooth", "straight"}
        With "straight" it is an ordinary Cox model of the markers as they are, age and sex.

    Examples
    --------
    >>> from bacalc_bench import GAMAge, load_cohort
    >>> people = load_cohort("demo")
    >>> model = GAMAge(["sbp", "bun", "hba1c"], sex="sex", impute="median").fit(people[:1500])
    >>> model.acceleration(people[1500:]).shape
    (500,)
    """

    sex: str | None = None
    curves: Literal["smooth", "straight"] = "smooth"

    registered_as = "gam-age"
    fit_type = GAMAgeFit
    uses_weights = True
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"curves": ("smooth", "straight")}

    def roles(self, people: Dataset, training: bool) -> Roles:
        return replace(super().roles(people, training), sex=self.sex)

    @property
    def screening(self) -> Screening:
        # Splines work on ranks, which no single value can sway.
        return replace(super().screening, swayed_by_one_value=self.curves == "straight")

    def fit_group(self, sample: Sample) -> GAMAgeFit:
        assert sample.event is not None
        if len(sample.names) > MOST_MARKERS:
            raise InputError(
                f"{len(sample.names):,} markers are more than the {MOST_MARKERS} that it takes. For omics, use stack."
            )
        deaths = int(sample.event.sum())
        if deaths < FEWEST_DEATHS:
            raise InputError(f"{deaths} deaths among complete rows are too few to train on; it needs {FEWEST_DEATHS}.")
        if np.ptp(sample.age) == 0:
            raise InputError("everybody in the training rows has the same age, so risk has no age.")
        # The last bits of a sum depend on how many threads BLAS splits it among.
        with threadpool_limits(1, "blas"):
            return fit_clock(sample, straight=self.curves == "straight")

    def score_group(self, fit: GAMAgeFit, sample: Sample) -> Outputs:
        return {"score": sum(fit.years_by_marker(sample), start=sample.age)}

    def further_outputs(self, fit: GAMAgeFit, sample: Sample, outputs: Outputs) -> Outputs:
        return {f"years_{name}": years for name, years in _by_name(fit, sample).items()}

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        """The notes of any method; and who has no sex, and whose age lies past those of the training people."""
        has_no_sex = np.ones(len(sample), bool) if sample.sex is None else sample.sex.codes < 0
        without_sex = np.zeros(len(sample), bool)
        outside = np.zeros(len(sample), bool)
        for group, members in sample.group_masks().items():
            rows = members & ~np.isnan(score)
            if rows.any():
                fit = self.fits_[group]
                youngest, oldest = fit.age_range
                outside |= rows & ((sample.age < youngest) | (sample.age > oldest))
                if len(fit.sexes) > 1:
                    without_sex |= rows & has_no_sex
        return [
            *super().row_notes(score, sample),
            first_that_applies({"sex is missing: compared with either sex": without_sex}),
            first_that_applies({OUTSIDE_TRAINING_AGES: outside}),
        ]

    def parameters(self, fit: GAMAgeFit) -> dict[str, float]:
        parameters = by_marker("years to double the hazard", [*fit.sexes, EITHER_SEX], np.log(2) / fit.per_year)
        if fit.straight:
            parameters |= by_marker("log hazard ratio", [*self.panel(), "age"], fit.log_hazard_ratios())
        return parameters

    def years_by_marker(self, X: pd.DataFrame) -> pd.DataFrame:
        """The years that each marker adds to each person's age.

        Parameters
        ----------
        X : pandas.DataFrame
            The people.

        Returns
        -------
        pandas.DataFrame
            A column for each marker. Each row adds up to the person's `acceleration`.

        Examples
        --------
        >>> from bacalc_bench import GAMAge, load_cohort
        >>> people = load_cohort("demo").dropna()
        >>> model = GAMAge(["sbp", "bun", "hba1c"], sex="sex").fit(people)
        >>> years = model.years_by_marker(people)
        >>> bool((years.sum(axis=1) - model.acceleration(people)).abs().max() < 1e-9)
        True
        """
        return self.years_of_sample(self._to_score(X)).set_axis(X.index)

    def years_of_sample(self, sample: Sample) -> pd.DataFrame:
        """The same for a sample that has been imputed. Studies call this."""
        years = score_each_group(_by_name, self.fits_, sample, self.row_rules.scorable(sample))
        return pd.DataFrame(years, copy=False).reindex(columns=list(sample.names))

    def marker_curves(self, age: float | None = None) -> pd.DataFrame:
        """Each marker's curve: the years that a value adds, against the mean of people of that age and sex.

        Parameters
        ----------
        age : float, optional
            The age at which to give the curves. By default it is the mean age at entry of those who died.

        Returns
        -------
        pandas.DataFrame
            The `years` at each `value` of each `marker`, by `group`, `sex` and `age`. The curves for "either" sex at
            the default age have a standard error, `se`.

        Examples
        --------
        >>> from bacalc_bench import GAMAge, load_cohort
        >>> model = GAMAge(["sbp", "bun", "hba1c"], sex="sex").fit(load_cohort("demo"))
        >>> list(model.marker_curves()["sex"].unique())
        ['female', 'male', 'either']
        """
        self.require_fit()
        tables = [_curves(fit, self.panel(), group, age) for group, fit in self.fits_.items()]
        return pd.concat(tables, ignore_index=True)


def _by_name(fit: GAMAgeFit, sample: Sample) -> dict[str, Floats]:
    return dict(zip(sample.names, fit.years_by_marker(sample), strict=True))


def _curves(fit: GAMAgeFit, markers: tuple[str, ...], group: str, age: float | None) -> pd.DataFrame:
    at_age = fit.central_age if age is None else age
    beyond_central_age = fit.beyond_central_age(np.array(at_age))
    tables = []
    for marker, curve in zip(markers, fit.curves, strict=True):
        for row, sex in enumerate([*fit.sexes, EITHER_SEX]):
            has_errors = row == len(fit.sexes) and at_age == fit.central_age
            columns = {
                "group": group,
                "marker": marker,
                "sex": sex,
                "age": at_age,
                "value": curve.knots,
                "years": curve.years[row] + beyond_central_age * curve.with_age[row],
                "se": curve.errors if has_errors else np.nan,
            }
            tables.append(pd.DataFrame(columns))
    return pd.concat(tables)
