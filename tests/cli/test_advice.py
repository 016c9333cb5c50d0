import pytest

from deciban.cli.advice import in_options
from deciban.cli.commands import kinship, mixture


@pytest.mark.parametrize(
    ("command", "in_case", "expected"),
    [
        (kinship, "Use exclude_loci.", "Use --exclude-locus."),
        (kinship, 'State "mutation": {"model": "none"} here.', "State --mutation none here."),
        (kinship, 'Add "confirmed": ["different_people"].', "Add --confirmed different_people."),
        (kinship, 'Add "confirmed": ["sex"] to the inputs.', "Add --confirmed sex."),
        (mixture, 'State "kit": "NGM", or "degradation": false.', "State --kit NGM, or --no-degradation."),
        (mixture, 'State "ignore_off_ladder": true.', "State --ignore-off-ladder."),
    ],
)
def test_an_input_is_shown_as_its_option(command, in_case, expected):
    assert in_options(command.command, in_case) == expected


@pytest.mark.parametrize(
    "message",
    [
        'No sample "exclude_loci".',
        r'No sample "a \" drop_out".',
        'State "kit": "NGM", or n_unknown.',
        'In the column "relationship": "uncle" is no state.',
    ],
)
def test_the_users_names_and_inputs_without_an_option_stay(message):
    assert in_options(kinship.command, message) == message
