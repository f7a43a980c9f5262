import pytest

from bacalc_bench import read_data


def read_column(tmp_path, cells, **options):
    path = tmp_path / "people.csv"
    path.write_text("age,drink\n" + "".join(f"50,{cell}\n" for cell in cells))
    return read_data(path, **options)["drink"]


def test_among_a_few_words_none_is_a_class(tmp_path):
    assert read_column(tmp_path, ["None", "Light", "Heavy"]).tolist() == ["None", "Light", "Heavy"]


@pytest.mark.parametrize("others", [["Yes", "No"], ["1.5", "3"]])
def test_beside_no_or_numbers_it_is_missing(tmp_path, others):
    assert read_column(tmp_path, ["None", *others]).isna().tolist() == [True, False, False]


def test_it_is_missing_where_the_user_says_so(tmp_path):
    assert read_column(tmp_path, ["None", "Light", "Heavy"], missing=["None"]).isna().tolist() == [True, False, False]
