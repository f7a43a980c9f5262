"""The Section: what one analysis hands to the report. The report knows nothing else of an analysis."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from bacalc_bench.report.formats import Column

if TYPE_CHECKING:
    from bacalc_bench.report.style import Plate

# Between the findings that come with bacalc-bench and the descriptions of the data and the fits.
USUAL_RANK = 70
Tone = Literal["plain", "good", "bad"]


@dataclass(frozen=True, eq=False)
class Table:
    """A table, which goes into the page rounded, and into CSV, LaTeX and results.json.

    Parameters
    ----------
    name : str
        Its key in `Results.tables`, and the name of its files.
    data : pandas.DataFrame
        The numbers, unrounded. Columns X_low and X_high are shown as the interval of X. An empty table is left out.
    title : str
        Its title. Without one it goes into the files only.
    note : str
        The rest of its caption.
    columns : dict, optional
        A `Column` for each column whose heading or format is not that of its name.
    hide : list of str
        Columns to keep out of the page.
    shape : callable, optional
        Rearranges the data for reading, as from long to wide. It gets display names in place of code names.
    flagged : str, optional
        A cell's text that should catch the eye.
    share_rows : bool
        Whether methods with identical scores and results share one row of the page.
    endings : dict, optional
        Where code names have an ending, as in "hd (log)": what readers see for each, as ``{" (log)": ", log"}``.

    Examples
    --------
    >>> import pandas as pd
    >>> from bacalc_bench import Column, Table
    >>> data = pd.DataFrame({"method": ["kdm"], "older": [0.512]})
    >>> Table("older", data, "Who is older than their age", columns={"older": Column("Share", "share")}).name
    'older'
    """

    name: str
    data: pd.DataFrame
    title: str = ""
    note: str = ""
    columns: Mapping[str, Column] = field(default_factory=dict)
    hide: Sequence[str] = ()
    shape: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    flagged: str | None = None
    share_rows: bool = True
    endings: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Picture:
    """A figure, which is drawn only when it is wanted.

    Parameters
    ----------
    draw : callable
        ``draw(subject, width)`` gives a `figures.Plate`. Its name names the figure's files, and the first line of
        its docstring describes the figure to those who cannot see it.
    subject : object
        What it draws, usually the analysis's result.

    Examples
    --------
    >>> from bacalc_bench import Picture, figures
    >>> def ages(cohort, width):
    ...     "The distribution of age."
    ...     plate = figures.Plate()
    ...     plate.subplots().hist(cohort.age)
    ...     return plate.described(f"Age in years (n = {len(cohort)}).", cohort.people.frame[["age"]])
    >>> Picture(ages, subject=None).name
    'ages'
    """

    draw: "Callable[[Any, str], Plate]"
    subject: object

    @property
    def name(self) -> str:
        return self.draw.__name__

    @property
    def description(self) -> str:
        return (self.draw.__doc__ or self.name).strip().splitlines()[0]


@dataclass(frozen=True)
class Prose:
    """Paragraphs of text.

    Parameters
    ----------
    paragraphs : list of str
        Plain text, never HTML.
    title : str, optional
        A heading above them.
    verbatim : bool
        Show them as they are typed, in a fixed-width font.

    Examples
    --------
    >>> from bacalc_bench import Prose
    >>> Prose(["Age is top-coded at 80."], title="A limit").verbatim
    False
    """

    paragraphs: Sequence[str]
    title: str = ""
    verbatim: bool = False


@dataclass(frozen=True)
class Verdict:
    """A finding in plain words, for the top of the report and for the terminal.

    Parameters
    ----------
    question : str
        The heading that it stands under, and its key in results.json. Verdicts of several sections may share one.
    text : str
        The finding, in whole sentences.
    tone : {"plain", "good", "bad"}
        How it is marked.
    rank : int
        Lower ranks come first.
    headline : str, optional
        A short answer to the question, for the report's first screen. If none of a question's verdicts has one, its
        first verdict stands there.
    heading : str, optional
        What the page asks in place of `question`, where programs know that key in other words.

    Examples
    --------
    >>> from bacalc_bench import Verdict
    >>> Verdict("Who is older than their age?", "By KDM, 51% are.").tone
    'plain'
    """

    question: str
    text: str
    tone: Tone = "plain"
    rank: int = USUAL_RANK
    headline: str = ""
    heading: str = ""


def with_headline(verdicts: Sequence[Verdict], headline: str) -> list[Verdict]:
    """The verdicts of one question, with the headline that sums them up."""
    if not verdicts:
        return []
    return [replace(verdicts[0], headline=headline), *verdicts[1:]]


Block = Table | Picture | Prose


@dataclass(frozen=True, eq=False)
class Section:
    """One analysis's part of a report.

    Parameters
    ----------
    title : str
        Its heading. A section with nothing to show gets none.
    blocks : list of Table, Picture and Prose
        Its content, in order.
    verdicts : list of Verdict
        Its findings in words.
    notes : list of str
        What else the user should know, such as a model that could not be fitted.
    methods : list of str
        Its sentences in the methods paragraph.
    references : list of str
        The works that those sentences cite.
    counts : dict
        How many people it rests on, by labels such as "with follow-up".
    files : dict
        Further files for the report's folder: a DataFrame for CSV, or text, by name.
    rank : int
        Lower ranks come first. Those of bacalc-bench run from 10 to 99.
    terms : dict
        What each of its own technical terms means, in words that complete "TERM is ...". The page explains a term
        where it first appears.
    ranking : Table, optional
        The methods, best first, in a few columns. The first screen shows that of the section with the lowest rank.

    Examples
    --------
    >>> from bacalc_bench import Prose, Section
    >>> Section("A remark", [Prose(["Age is top-coded at 80."])], counts={"in the study": 2000}).tables
    {}
    """

    title: str
    blocks: Sequence[Block] = ()
    verdicts: Sequence[Verdict] = ()
    notes: Sequence[str] = ()
    methods: Sequence[str] = ()
    references: Sequence[str] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    files: Mapping[str, pd.DataFrame | str] = field(default_factory=dict)
    rank: int = USUAL_RANK
    terms: Mapping[str, str] = field(default_factory=dict)
    ranking: Table | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that has rows, by name."""
        return {block.name: block.data for block in self.blocks if isinstance(block, Table) and len(block.data)}

    @property
    def shown(self) -> list[Block]:
        """The blocks that appear in the page."""
        return [block for block in self.blocks if _has_content(block)]


def _has_content(block: Block) -> bool:
    if isinstance(block, Table):
        return bool(block.title) and len(block.data) > 0
    if isinstance(block, Prose):
        return len(block.paragraphs) > 0
    return True
