"""Files as people really save them."""

import gzip

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata
from helpers import column, labels, same, saved

from bacalc_bench import InputError, read_data
from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io import delimited
from bacalc_bench.data.markers import find_marker
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import sample_of
from bacalc_bench.data.screening import Screening

CLEAN = "id,age,sex,Creatinine (µmol/L),crp\n007,50,M,80.5,0.125\n08,61.5,F,1200,\nx9,70,F,66,1.5\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
HEADER, _, BODY = CLEAN.partition("\n")
SPELLINGS = {
    "clean": CLEAN.encode(),
    "byte-order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons and decimal commas": SEMICOLONS.encode(),
    "thousands points": SEMICOLONS.replace("1200", "1.200").encode(),
    "thousands commas": CLEAN.replace("1200", '"1,200"').encode(),
    "pipes": CLEAN.replace(",", "|").encode(),
    "spaces after commas": CLEAN.replace(",", ", ").encode(),
    "header in capitals": f" ID ,AGE, Sex ,CREATININE (UMOL/L),CRP\n{BODY}".encode(),
    "title above": f"Visit 1, exported 2026\n\n{CLEAN}".encode(),
    "padded title": f"Visit 1,,,,\n,,,,\n{CLEAN}".encode(),
    "Excel's sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "empty rows": (CLEAN.replace("\n08", "\n\n,,,,\n08") + "\n\n").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "footnote": f"{CLEAN}Source: the clinic\n".encode(),
    "closing totals": f"{CLEAN}\nMean,60.5,,448.8,0.8\nTotal,181.5,,1346.5,1.625\n".encode(),
    "a row of dashes": f"{HEADER}\n-,-,,-,-\n{BODY}".encode(),
    "full-width characters": CLEAN.replace("(", "（").replace(")", "）").replace("61.5", "６１．５").encode(),
    "repeated header": CLEAN.replace("x9", f"{HEADER}\nx9").encode(),
    "units in a second row": f"id,age,sex,Creatinine,crp\n,,,µmol/L,\n{BODY}".encode(),
    "sex as 1 and 2": CLEAN.replace(",M,", ",1,").replace(",F,", ",2,").encode(),
    "sex in words": CLEAN.replace(",M,", ",Male,").replace(",F,", ",female,", 1).encode(),
    "gzipped": gzip.compress(CLEAN.encode()),
    **{
        f"missing as {word}": CLEAN.replace("1200,", f"1200,{word}").encode()
        for word in ("NA", "n/a", ".", "NULL", "#N/A", "-", " ")
    },
}


def matrix(frame, markers):
    return sample_of(build_cohort(Dataset.of(frame), Roles(markers=markers)), Screening(is_on=False)).x


def check(frame):
    assert list(frame.iloc[:, 0]) == ["007", "08", "x9"]
    same(column(frame, "age").numbers, [50, 61.5, 70])
    same(column(frame, "crp").numbers, [0.125, np.nan, 1.5])
    same(column(frame, "creatinine").numbers, [80.5, 1200, 66])
    assert labels(column(frame, "gender").groups) == ["male", "female", "female"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_as_the_clean_file(tmp_path, spelling):
    frame = read_data(saved(tmp_path, SPELLINGS[spelling]))
    check(frame)
    assert find_marker(Dataset.of(frame), "creat").unit == "µmol/L"


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "sav": lambda frame, path: pyreadstat.write_sav(frame, str(path)),
    "xpt": lambda frame, path: pyreadstat.write_xport(frame, str(path)),
    "rds": lambda frame, path: rdata.write_rds(path, frame),
    "rda": lambda frame, path: rdata.write_rda(path, {"visit": frame}),
}
TABLE = pd.DataFrame(
    {
        "id": ["007", "08", "x9"],
        "age": [50, 61.5, 70],
        "sex": ["M", "F", "F"],
        "creat": [80.5, 1200, 66],
        "crp": [0.125, np.nan, 1.5],
    }
)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format(tmp_path, suffix):
    WRITERS[suffix](TABLE.astype({"id": object, "sex": object}), path := tmp_path / f"data.{suffix}")
    check(read_data(path))


def test_a_file_that_r_wrote_with_factors_and_integer_na(r, tmp_path):
    r(
        'function(path) saveRDS(data.frame(n = c(1L, NA), sex = factor(c("F", "M")), x = c(NA, 2)), path)',
        str(path := tmp_path / "r.rds"),
    )
    frame = read_data(path)
    same(frame[["n", "x"]], [[1, np.nan], [np.nan, 2]])
    assert labels(column(frame, "sex").groups) == ["female", "male"]


def test_value_labels_say_which_code_is_which_sex(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1.0, 2.0]}),
        str(path := tmp_path / "a.sav"),
        variable_value_labels={"sex": {1: "Female", 2: "Male"}},
    )
    assert labels(column(read_data(path), "sex").groups) == ["female", "male"]


@pytest.mark.parametrize("suffix", [*WRITERS, "sas7bdat", "csv"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    with pytest.raises(InputError, match=f"broken.{suffix}"):
        read_data(saved(tmp_path, b"\x1f\x8b\x08 not what it says", f"broken.{suffix}"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("age,crp\n", "no rows"),
        ("1,2\n3,4\n", "no header"),
        ("age,crp\n50,1\n51,1,5\n52,2\n", "row 3 has 3 cells"),
        ('age,crp\n50,"1\n51,2\n', "quotation mark"),
        (
            "Title\nage,crp\n50,1\n\n51,<0.2\n",
            r"data.csv, row 5, column 'crp': '<0.2' is a detection limit.*--below-limit",
        ),
        ("age,crp\n50,1\n51,high\n", "row 3, column 'crp': 'high' is not a number.*--missing"),
        ("age;crp\n50;1,234\n51;2,500\n", "--decimal"),
        ("age,crp\n50,1\n51,-999\n", '--missing "crp=-999"'),
        ("age,crp\n50,inf\n", "not a finite number"),
        ("crp,crp\n1,2\n", "could be any of"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        matrix(read_data(saved(tmp_path, content)), ["crp"])


@pytest.mark.parametrize(
    ("rule", "value"), [("limit", 0.2), ("half", 0.1), ("sqrt2", 0.2 / 2**0.5), ("missing", np.nan)]
)
def test_detection_limits(tmp_path, rule, value):
    same(read_data(saved(tmp_path, "age;crp\n50;1,5\n51;< 0,2\n"), below_limit=rule)["crp"], [1.5, value])


def test_options_settle_what_a_file_leaves_open(tmp_path):
    path = saved(tmp_path, "age;x\n50;1,234\n51;-999,0\n52;unknown\n")
    same(read_data(path, decimal=",", missing=("-999", "Unknown"))["x"], [1.234, np.nan, np.nan])
    assert list(read_data(saved(tmp_path, "年齢,x\n50,1\n".encode("cp932")), encoding="cp932")) == ["年齢", "x"]


def test_several_sheets_need_a_choice(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "two.xlsx") as book:
        TABLE.head(1).to_excel(book, sheet_name="first", index=False)
        TABLE.to_excel(book, sheet_name="second", index=False)
    with pytest.raises(InputError, match=r"first, second.*--sheet"):
        read_data(path)
    check(read_data(path, sheet="second"))


def test_a_line_may_be_longer_than_the_largest_cell_that_python_parses(tmp_path):
    headers = [f"a long name for the marker number {number}" for number in range(4000)]
    content = f"{','.join(headers)}\n{','.join(['1.5'] * len(headers))}\n"
    assert list(read_data(saved(tmp_path, content))) == headers


@pytest.mark.parametrize("footer", ["", "A closing remark\n"])
@pytest.mark.parametrize(("encoding", "pack"), [("utf-8-sig", bytes), ("utf-8", gzip.compress), ("cp1252", bytes)])
def test_a_wide_table_is_read_like_any_other(tmp_path, monkeypatch, encoding, pack, footer):
    monkeypatch.setattr(delimited, "BLOCK_BYTES_PER_COLUMN", delimited.SMALLEST_BLOCK)
    path = tmp_path / "wide.csv"
    path.write_bytes(pack(f"A title\nµ1,µ2,µ3\n1.5,2,3\n4,,6\n{footer}".encode(encoding)))
    people = read_data(path)
    assert list(people) == ["µ1", "µ2", "µ3"]
    same(people, [[1.5, 2, 3], [4, np.nan, 6]])
