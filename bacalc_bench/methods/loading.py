"""Opening a fitted model: our own file, or a `fit` that BioAge saved from R."""

from pathlib import Path

import numpy as np

from bacalc_bench.data.groups import Groups
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.io.toml_text import parse_toml, read_toml_text, usual_key
from bacalc_bench.data.io.typed_formats import read_r_object
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.bioage.methods import CallsBioAge
from bacalc_bench.methods.bioage.saved_fits import convert_fit
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.model_checks import check_against_method
from bacalc_bench.methods.model_file import ModelFile, read_content, refuse_if_edited, restore_fit
from bacalc_bench.methods.model_versions import in_present_format
from bacalc_bench.methods.registry import get_method, list_methods
from bacalc_bench.support.errors import BacalcError, InputError


def load_model(path: str | Path) -> Method:
    """Open a fitted model.

    Parameters
    ----------
    path : path
        A file from `Method.save`, an .rds file with a KDM or PhenoAge `fit` of BioAge's, or a TOML file with a
        paper's parameters. A model of your own class opens once that class is registered.

    Returns
    -------
    Method
        Fitted, and ready to score.

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort, load_model
    >>> people = load_cohort("demo")
    >>> model = get_method("kdm", markers=["sbp", "bun", "hba1c"]).fit(people)
    >>> model.save("kdm.json")
    >>> load_model("kdm.json").predict(people).equals(model.predict(people))
    True
    """
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} does not exist.")
    try:
        model = {".rds": _from_bioage, ".toml": _from_parameters}.get(path.suffix.lower(), _from_own_file)(path)
        _try_out(model)
    except BacalcError:
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:100]
        raise InputError(
            f"{path.name} is neither a whole bacalc-bench model nor a KDM or PhenoAge fit of BioAge's ({cause})."
        ) from error
    return model


def _from_own_file(path: Path) -> Method:
    as_saved = read_content(path)
    content = in_present_format(as_saved)
    saved = ModelFile.of(content)
    # A model file must never name code to load, so only the registry's names count.
    if saved.implementation not in [entry.name for entry in list_methods()]:
        raise InputError(
            f"{path.name} is a model of '{saved.implementation}', which is not a built-in method. "
            "If it is your own, pass its class to register_method first."
        )
    model = get_method(saved.implementation).set_params(**saved.options, name=saved.name)
    if not model.savable:
        raise InputError(f"{path.name} is a model of '{saved.implementation}', which has no saved models.")
    model.check_options()
    check_against_method(content, model)
    refuse_if_edited(as_saved, path)
    model.fits_ = {group: restore_fit(model.fit_type, fit) for group, fit in saved.fits.items()}
    model.imputation_ = saved.imputation
    model.scales_ = saved.scales
    model.notes_ = saved.notes
    return model


def _from_parameters(path: Path) -> Method:
    """A clock's coefficients stand under `terms`, and anything else must be a KDM's lines."""
    content = parse_toml(read_toml_text(path), path.name)
    if "terms" not in map(usual_key, content):
        # Imported here, since the other kinds of model open without pydantic.
        from bacalc_bench.methods.kdm_file import kdm_from_parameters

        return kdm_from_parameters(content, path.name)
    clock = get_method(path)
    clock.require_fit()
    return clock


def _from_bioage(path: Path) -> Method:
    converted = convert_fit(read_r_object(path))
    model = get_method(converted.preset, markers=converted.markers, by=converted.by)
    model.fits_ = converted.fits
    model.imputation_ = Imputation(None, model.max_missing)
    model.scales_ = converted.scales
    model.notes_ = ["A BioAge fit records no units: the data must be in those that it was trained on."]
    return model


def _try_out(model: Method) -> None:
    """Score two made-up people in each group, one with a gap, so that a damaged file fails here and by its name."""
    if isinstance(model, CallsBioAge):
        return
    labels = tuple(model.fits_)
    x = np.ones((2 * len(labels), len(model.panel())))
    x[::2, 0] = np.nan
    people = Sample(
        names=model.panel(),
        x=x,
        age=np.full(len(x), 50.0),
        units=model.scales_.units,
        limits=model.scales_.limits,
        medians=model.scales_.medians,
        groups=Groups(np.arange(len(x)) // 2, labels) if model.by else None,
    )
    with np.errstate(all="ignore"):
        model.score_sample(people)
