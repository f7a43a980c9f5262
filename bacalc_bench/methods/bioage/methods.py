"""The real BioAge as registry entries. These classes compute nothing: they pass columns to R and back."""

from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.bioage.calls import Origin, call_bioage
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.hd import ReferenceBased
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.phenoage import TwoGompertzModels
from bacalc_bench.methods.published.levine import LevinesMarkers
from bacalc_bench.support.arrays import Floats

PHENOAGE_PARTS = ("coef", "m_n", "m_d", "BA_n", "BA_d", "BA_i")


@dataclass(frozen=True)
class BioAgeFit:
    """The numbers of BioAge's own `fit`, by BioAge's names."""

    parts: dict[str, Floats]


class CallsBioAge:
    """`origin_` says which BioAge gave the latest result, and whether live or recorded."""

    origin_: Origin
    fit_type: ClassVar[type] = BioAgeFit
    slow_to_refit: ClassVar[bool] = True

    def _call(self, function: str, people: pd.DataFrame, *arguments: object) -> dict[str, Floats]:
        markers = [name for name in people.columns if name not in ("age", "time", "status")]
        result, self.origin_ = call_bioage(function, people, markers, *arguments)
        return result


def origin_of(model: Method) -> Origin | None:
    """Which BioAge gave a method's latest result, or None if the method is not BioAge or has not run."""
    return getattr(model, "origin_", None) if isinstance(model, CallsBioAge) else None


def _table(x: Floats) -> pd.DataFrame:
    """Markers named m1, m2, …, since BioAge pastes names into formulas."""
    return pd.DataFrame(x, columns=[f"m{number + 1}" for number in range(x.shape[1])])


def _with_age(sample: Sample) -> pd.DataFrame:
    return _table(sample.x).assign(age=sample.age)


class TrainingScores(NamedTuple):
    """The scores that came with a fit, and the hash of the people whom they are of."""

    fit: BioAgeFit
    people: str
    scores: Floats


@dataclass(eq=False, repr=False, kw_only=True)
class RKDM(CallsBioAge, Method):
    """BioAge's kdm_calc. `s2_ba` and `s2_ba_on_new_data` are as for KDM."""

    s2_ba: float | None = None
    s2_ba_on_new_data: Literal["frozen", "batch"] = "frozen"

    registered_as = "r:kdm"
    needs_complete_rows = False
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"s2_ba_on_new_data": ("frozen", "batch")}

    def fit_group(self, sample: Sample) -> BioAgeFit:
        parts = self._call("kdm", _with_age(sample), None, self.s2_ba)
        scores = parts.pop("score")
        fit = BioAgeFit(parts)
        # Training also scores the training rows, which saves the second call that most uses would need.
        self._latest = TrainingScores(fit, sample.hash, scores)
        return fit

    def score_group(self, fit: BioAgeFit, sample: Sample) -> Outputs:
        latest: TrainingScores | None = getattr(self, "_latest", None)
        if latest and latest.fit is fit and latest.people == sample.hash:
            return {"score": latest.scores.copy()}
        estimates_anew = self.s2_ba_on_new_data == "batch" and self.s2_ba is None
        s2_ba = None if estimates_anew else fit.parts["s_ba2"]
        people = _with_age(sample)
        if len(people) == 1 and not estimates_anew:
            # BioAge stops at a single row. With S²_BA given, a copy of that row changes no score.
            people = pd.concat([people, people], ignore_index=True)
        return {"score": self._call("kdm", people, fit.parts, s2_ba)["score"][: len(sample)]}

    def parameters(self, fit: BioAgeFit) -> dict[str, float]:
        parameters = {"S²_BA": fit.parts["s_ba2"][0]}
        for position, name in enumerate(self.panel()):
            for symbol in ("k", "q", "s"):
                parameters[f"{symbol}: {name}"] = fit.parts[symbol][position]
        return parameters


@dataclass(eq=False, repr=False, kw_only=True)
class RPhenoAge(CallsBioAge, TwoGompertzModels):
    """BioAge's phenoage_calc."""

    registered_as = "r:phenoage"

    def fit_group(self, sample: Sample) -> BioAgeFit:
        result = self._call("phenoage", _with_age(sample).assign(time=sample.months, status=sample.event), None)
        return BioAgeFit({part: result[part] for part in PHENOAGE_PARTS})

    def score_group(self, fit: BioAgeFit, sample: Sample) -> Outputs:
        return {"score": self._call("phenoage", _with_age(sample), fit.parts)["score"]}


@dataclass(eq=False, repr=False, kw_only=True)
class RLevine(CallsBioAge, LevinesMarkers):
    """BioAge's phenoage_calc(orig = TRUE), given ln(1 + CRP) as in BioAge's own data."""

    crp: Literal["log1p"] = "log1p"

    registered_as = "r:phenoage-levine"
    needs_complete_rows = False
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"crp": ("log1p",)}

    def fit_group(self, sample: Sample) -> BioAgeFit:
        return BioAgeFit({})

    def score_group(self, fit: BioAgeFit, sample: Sample) -> Outputs:
        return self._call("levine", _with_age(sample))


@dataclass(eq=False, repr=False, kw_only=True)
class RHD(CallsBioAge, ReferenceBased):
    """BioAge's hd_calc. It needs the reference rows at every call, so it cannot be saved."""

    savable = False
    needs_complete_rows = False

    @property
    def scores_by_batch(self) -> bool:
        return True

    def fit_group(self, sample: Sample) -> BioAgeFit:
        # BioAge standardises by the reference's incomplete rows too, so they are handed over.
        reference = self._reference_rows(sample) if sample.reference is None else sample.reference.x
        return BioAgeFit({"reference": reference})

    def score_group(self, fit: BioAgeFit, sample: Sample) -> Outputs:
        return self._call("hd", _table(sample.x), _table(fit.parts["reference"]))
