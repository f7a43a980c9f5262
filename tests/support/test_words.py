from bacalc_bench.support.words import briefly_listed, counted


def test_a_short_list_is_given_whole():
    assert briefly_listed(list("abcde"), "or") == "a, b, c, d or e"


def test_a_long_list_is_cut_short():
    assert briefly_listed(list("abcdefg")) == "a, b, c and 4 others"


def test_one_takes_the_singular():
    assert counted(1, "person", "people") == "1 person"
    assert counted(1200, "visit") == "1,200 visits"
