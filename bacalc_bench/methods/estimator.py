"""scikit-learn's estimator protocol, for a dataclass whose fields are its options.

It is implemented here instead of inherited, because importing scikit-learn would double the time of `score`.
"""

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

from bacalc_bench.support.errors import InputError

if TYPE_CHECKING:
    from sklearn.utils import Tags


class NotFitted(InputError, AttributeError):
    """A method was asked to score before it was fitted."""


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator:
    """What `sklearn.clone`, searches and cross-validation ask of an estimator."""

    name: str = ""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every option's value.

        Parameters
        ----------
        deep : bool
            Ignored; scikit-learn passes it.

        Returns
        -------
        dict

        Examples
        --------
        >>> from bacalc_bench import get_method
        >>> get_method("kdm-bacalc").get_params()["r_char"]
        'signed'
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: object) -> Self:
        """Change options in place.

        Parameters
        ----------
        **params
            New values, by the names that `get_params` gives.

        Returns
        -------
        Method
            The method itself.

        Examples
        --------
        >>> from bacalc_bench import get_method
        >>> get_method("kdm").set_params(s2_ba=100)
        KDM(name='kdm', s2_ba=100)
        """
        options = self.get_params()
        for option in params:
            if option not in options:
                listed = ", ".join(name for name in options if name != "name")
                raise InputError(f"{self.name} has no option '{option}'. Its options are: {listed}.")
        for option, value in params.items():
            setattr(self, option, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "fits_")

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False), input_tags=InputTags(allow_nan=True))

    def __repr__(self) -> str:
        changed = []
        for field in fields(self):
            value = repr(getattr(self, field.name))
            if field.repr and value != repr(field.default):
                changed.append(f"{field.name}={value}")
        return f"{type(self).__name__}({', '.join(changed)})"
