"""The Mind, a card game by Wolfgang Warsch, as a benchmark for cooperative timing."""

from themind import registry
from themind.aec import TurnEnv
from themind.batch import BatchEnv
from themind.core.observation import OBSERVATION
from themind.core.records import ACTIONS, PLAY, RAISE_HAND, SACRIFICE, STOP, WAIT
from themind.core.state import STATE
from themind.decoding import decode
from themind.parallel import DecisionEnv, TickEnv
from themind.replay import Replay
from themind.settings import CLOCKS, Clock, Settings
from themind.versions import ENV_VERSION

# PettingZoo's customary names.
parallel_env = TickEnv
decision_env = DecisionEnv
env = TurnEnv

__all__ = [
    "ACTIONS",
    "CLOCKS",
    "ENV_VERSION",
    "OBSERVATION",
    "PLAY",
    "RAISE_HAND",
    "SACRIFICE",
    "STATE",
    "STOP",
    "WAIT",
    "BatchEnv",
    "Clock",
    "DecisionEnv",
    "Replay",
    "Settings",
    "TickEnv",
    "TurnEnv",
    "decision_env",
    "decode",
    "env",
    "parallel_env",
]

registry.register()
