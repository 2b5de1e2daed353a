"""The cost of writing one spelling for another."""

from ngram.proofreading.english.edit_costs import edit_cost, sound_of


def test_common_slips_cost_less_than_odd_ones():
    assert edit_cost("begining", "beginning") < edit_cost("beginnong", "beginning")
    assert edit_cost("beginnong", "beginning") < edit_cost("begxnning", "beginning")
    assert sound_of("nolij") != sound_of("college")
    assert sound_of("fisical") == sound_of("physical")
