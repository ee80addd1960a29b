"""A pytest plugin: `--stall SEED` holds threads up at random, around the database and Slack, to bring out races."""

import random
import time

import pytest
from sqlalchemy import Engine, Pool, event

from bot.slack.client import SlackClient

CHANCE, LONGEST_SECONDS = 0.1, 0.15


def pytest_addoption(parser):
    parser.addoption("--stall", type=int, metavar="SEED", help="hold threads up at random, to bring out races")


@pytest.fixture(scope="session", autouse=True)
def stalls(request):
    with pytest.MonkeyPatch.context() as patch:
        if (seed := request.config.getoption("stall")) is not None:
            add_stalls(patch, random.Random(seed))
        yield


def add_stalls(patch, dice):
    def stall(*_):
        if dice.random() < CHANCE:
            time.sleep(dice.uniform(0, LONGEST_SECONDS))

    def api_call(*arguments, real=SlackClient.api_call, **request):
        stall()
        try:
            return real(*arguments, **request)
        finally:
            stall()

    patch.setattr(SlackClient, "api_call", api_call)
    for target, moment in ((Pool, "checkout"), (Engine, "commit"), (Pool, "checkin")):
        event.listen(target, moment, stall)
