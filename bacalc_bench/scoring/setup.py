"""One method of a study, configured and not yet fitted."""

from dataclasses import dataclass, field

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.roles import Filter
from bacalc_bench.methods.entries import Entry
from bacalc_bench.methods.method import Method
from bacalc_bench.scoring.fitting import Samples, read_samples
from bacalc_bench.scoring.score_column import ScoreColumn
from bacalc_bench.support.arrays import Mask


@dataclass(frozen=True, eq=False)
class Setup:
    """The method with its options, its entry in the registry, and the conditions on whom it is trained."""

    model: Method
    entry: Entry
    train_where: Filter = field(default_factory=dict)

    @property
    def is_column(self) -> bool:
        """Whether the scores are ready-made, and so cannot be refitted."""
        return isinstance(self.model, ScoreColumn)

    def separate_training(self, cohort: Cohort) -> Dataset | None:
        """The study's training data, if it has any and they concern this method."""
        return None if self.is_column else cohort.training

    def trainable(self, cohort: Cohort) -> Mask:
        """The rows that meet the conditions, among the cohort's training people if it has any and else its own."""
        return self._candidates(cohort).rows_where(self.train_where)

    def training_people(self, cohort: Cohort) -> Dataset | None:
        """Whom the method is trained on, or None if that is exactly the people whom it scores."""
        rows = self.trainable(cohort)
        if self.separate_training(cohort) is None and rows.all():
            return None
        return self._candidates(cohort).take(rows)

    def read(self, cohort: Cohort) -> Samples:
        """The people to train on and to score, before imputation."""
        return read_samples(self.model, cohort.people, self.training_people(cohort))

    def _candidates(self, cohort: Cohort) -> Dataset:
        training = self.separate_training(cohort)
        return cohort.people if training is None else training
