"""Explaining each term once, where it first appears."""

from bacalc_bench.report.terms import Glossary


def names(terms):
    return [term.name for term in terms]


def test_a_term_is_explained_only_the_first_time():
    glossary = Glossary(methods={}, own_terms={})
    assert names(glossary.new_in(["Hazard ratios are shown."])) == ["hazard ratio"]
    assert glossary.new_in(["HR per year"]) == []


def test_part_of_a_word_or_of_a_name_is_no_term():
    glossary = Glossary(methods={"GOLD BioAge": "a clock"}, own_terms={})
    assert names(glossary.new_in(["C-reactive protein in GOLD BioAge, GOLD BioAge"])) == ["GOLD BioAge"]


def test_a_sections_own_meaning_replaces_the_usual_one():
    glossary = Glossary(methods={}, own_terms={"bias": "the distance from the truth"})
    assert [term.meaning for term in glossary.new_in(["The bias is small."])] == ["the distance from the truth"]
