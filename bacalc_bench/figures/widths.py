"""The widths of a figure: two columns of a journal, or one."""

from typing import Literal

Width = Literal["double", "single"]
