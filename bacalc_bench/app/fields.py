"""Every field of the form. A field that stands for a key of a study has that key for its name."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """How a field is filled in."""

    MENU = "menu"
    PICKS = "picks"
    MENU_PER_COLUMN = "menus"
    TEXT = "text"
    LINES = "lines"
    FILE = "file"
    FILES = "files"


@dataclass(frozen=True)
class Field:
    """`menu` names the list that it chooses from, and `empty` is what it shows while it has no value."""

    key: str
    label: str
    kind: Kind
    menu: str = ""
    empty: str = ""
    hint: str = ""

    @property
    def quoted(self) -> str:
        """The field as a message names it."""
        return f"“{self.label}”"


@dataclass(frozen=True)
class Group:
    """Fields that stand together. With a `title`, they are folded away beneath it."""

    fields: tuple[Field, ...]
    title: str = ""

    @property
    def keys(self) -> list[str]:
        return [field.key for field in self.fields]


def _menu(key: str, label: str, hint: str = "") -> Field:
    """A field with a list of its own."""
    return Field(key, label, Kind.MENU, menu=key, hint=hint)


def _column(key: str, label: str, hint: str = "") -> Field:
    return Field(key, label, Kind.MENU, menu="columns", empty="(none)", hint=hint)


def _columns(key: str, label: str, hint: str = "") -> Field:
    return Field(key, label, Kind.PICKS, menu="columns", empty="Add a column…", hint=hint)


def _text(key: str, label: str, hint: str) -> Field:
    return Field(key, label, Kind.TEXT, hint=hint)


def _lines(key: str, label: str, hint: str) -> Field:
    return Field(key, label, Kind.LINES, hint=f"{hint} One on each line.")


def _file(key: str, label: str, hint: str) -> Field:
    return Field(key, label, Kind.FILE, empty="Choose a file…", hint=hint)


def _files(key: str, label: str, hint: str) -> Field:
    return Field(key, label, Kind.FILES, empty="Choose files…", hint=hint)


SOURCE = Group(
    (
        _menu("source", "Cohort"),
        _files("data", "Data files", "CSV, Excel, Parquet, Stata, SPSS, SAS or R. A new choice replaces the last."),
    )
)
MORE_FILES = Group(
    title="Add rows or columns from other files",
    fields=(
        _files("more_rows", "Files with more rows", "They are stacked beneath the data. Each choice adds to the last."),
        _files("join", "Files to join", "Their columns are added by ID, and by visit if they have one."),
    ),
)
FORMAT = Group(
    title="Sheet, decimal mark and encoding",
    fields=(
        _text("sheet", "Sheet", "Of a workbook, or the table in an .rda file."),
        _menu("decimal", "Decimal mark"),
        _text("encoding", "Text encoding", "If it is not UTF-8, UTF-16 or Windows-1252."),
    ),
)

ROLES = Group(
    (
        _column("age", "Age in years"),
        _column("sex", "Sex"),
        _column("id", "ID"),
        _column("visit", "Visit", "Its date, time or label, if people have several rows."),
        _column("time", "Follow-up time"),
        _menu("time_unit", "Unit of time"),
        _column("event", "Event"),
        _text("event_value", "Value that means the event", "If it is not 1. To name it too, write 2=stroke."),
    )
)
CORRECTIONS = Group(
    title="Correct a name, a code or a unit",
    fields=(
        _lines("rename", "Rename columns", "Say what a column is, as in LY %=lymph."),
        _lines("missing", "Also means missing", "Such as not done, -999, or sbp=888 for one column."),
        _menu("below_limit", "Values beyond a limit", "What a cell such as <0.2 or 90+ stands for."),
        Field(
            "real",
            "Values that are all real",
            Kind.PICKS,
            menu="markers",
            empty="Add a column…",
            hint="These are never screened or refused.",
        ),
        Field("units", "Units", Kind.MENU_PER_COLUMN, menu="units", empty="(not declared)"),
    ),
)
COMPETING = Group(
    title="Other events that end follow-up",
    fields=(_lines("competing", "Competing events", "Another value of the event, as in 2=other causes, or a column."),),
)
CONDITIONS = Group(
    title="Keep only some of the rows",
    fields=(_lines("where", "Keep only rows with", "A value or a range, as in sex=female or age=20:79."),),
)

ASKED = Group(
    (
        _column("column", "The column of your scores"),
        _menu("against", "Check it against"),
        Field("methods", "Methods", Kind.PICKS, menu="methods", empty="Add a method…"),
        Field("markers", "Markers", Kind.PICKS, menu="markers", empty="Add a marker…"),
        _lines("blocks", "Blocks of markers", "A name and a pattern of headers, as in plasma=P::*."),
        _file("model", "Saved model", "In place of a method: a model from here, a BioAge fit, or a paper's values."),
        _columns("scores", "Ready-made scores", "Columns that are judged like methods, such as methylation clocks."),
        Field("score_kinds", "Kind of score", Kind.MENU_PER_COLUMN, menu="score_kinds", empty="Tell by the values"),
        _columns("exposures", "Exposures", "What may make people older or younger."),
        _column("arm", "Arms of the trial"),
        Field("control", "Control arm", Kind.MENU, menu="arms", empty="(choose)"),
        _text("landmark", "Landmark time", "From then, in the unit of time, the rate is tested against the event."),
        _columns("adjust", "Adjust for", "Covariates besides age and sex."),
    )
)
FITTING = Group(
    title="Groups, missing markers and other options of the methods",
    fields=(
        _column("by", "Fit by group", "Each group is imputed and fitted by itself."),
        _menu("impute", "Imputation"),
        _text("max_missing", "Largest share missing", "From 0 to 1. Whoever lacks more of the markers gets no score."),
        _text("reference", "Reference for HD", "Two ages or a built-in cohort. By default 20-30."),
        _file("reference_file", "Reference people for HD", "In place of the reference ages."),
        _lines("set", "Options of the methods", "Such as s2_ba=100 or kdm.r_char=signed."),
        _files("clocks", "Your own clocks", "A TOML file of coefficients for each."),
        _menu("bioage", "Source of BioAge's results"),
        _text("tolerance", "Tolerance in years", "By default the method's own, or the column's rounding."),
        _menu("details", "Columns of the scores"),
        _text("seed", "Random seed", "By default 0."),
    ),
)
TRAINING = Group(
    title="Train on other people",
    fields=(
        _menu("train", "Training data"),
        _files("train_files", "Training files", "They are read as the data are."),
        _lines("train_where", "Train only on rows with", "A value or a range, as in age=30:75."),
    ),
)
SURVEY = Group(
    title="Survey design",
    fields=(
        _column("weights", "Sampling weights"),
        _column("strata", "Strata"),
        _column("psu", "Primary sampling units"),
    ),
)
REPORT = Group(
    title="More in the report",
    fields=(
        _columns("subgroups", "Subgroups", "Each class gets hazard ratios of its own."),
        _text("horizon", "Horizon in years", "Of the AUC and of absolute risks."),
        _text("folds", "Folds", "Of cross-validation. By default 5."),
        _column("period", "Split early from late by", "Such as the year of entry."),
        _text("late_from", "Late starts at", "The first value that counts as late."),
        _text("effects", "Effects to plan for", "For a further trial's sample size, such as 1.5, 2.5."),
        _text("power", "Power to plan for", "By default 0.8, 0.9."),
        _lines("classes", "Classes of an exposure", "The reference or the order, as in smoking=never, former, now."),
        _lines("validate_where", "Analyse only people with", "At their first visit, as in age=50:84."),
        _columns("associations", "Relate the scores to", "Health and social variables."),
        Field("analyses", "Further analyses", Kind.PICKS, menu="analyses", empty="Add an analysis…"),
        _menu("effort", "Effort of PPA's search"),
        _text("bootstrap", "Bootstrap resamples", "Each refits the imputation and the methods."),
        _text("imputations", "Multiple imputations", "They are pooled into the hazard ratios."),
    ),
)

DATA_STEP = (SOURCE, MORE_FILES, FORMAT)
COLUMNS_STEP = (ROLES, CORRECTIONS, COMPETING, CONDITIONS)
QUESTION_STEP = (ASKED, FITTING, TRAINING, SURVEY, REPORT)
FIELDS = {field.key: field for group in (*DATA_STEP, *COLUMNS_STEP, *QUESTION_STEP) for field in group.fields}
# The value of “Cohort” and of “Training data” that stands for uploaded files.
OWN_FILES = "upload"
