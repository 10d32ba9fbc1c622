"""Observations as plain values."""

from typing import Any

import numpy as np

from themind.core import scales
from themind.core.observation import OBSERVATION
from themind.core.records import PLAY, WAIT

_PER_SEAT = ("hand_sizes", "raised", "ready", "discards", "signals_left")


class Decoded(dict[str, Any]):
    """Values by name: `view["hand"]` or `view.hand`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


def decode(observation: Any) -> Decoded:
    """One player's observation as plain values. Lists by seat start with the observer's own."""
    if isinstance(observation, dict) and "observation" in observation:
        observation = observation["observation"]
    if np.shape(observation) != (OBSERVATION.size,):
        raise ValueError(
            f"decode takes one player's observation, of shape ({OBSERVATION.size},), "
            f"not {type(observation).__name__} of shape {np.shape(observation)}"
        )
    values = np.asarray(observation).tolist()
    view = Decoded()
    for name, size, scale, _ in OBSERVATION.features:
        at = OBSERVATION.start[name]
        if size == 1:
            view[name] = scale.decode(values[at])
        else:
            view[name] = part = [scale.decode(value) for value in values[at : at + size]]
            if scale is scales.ONE_HOT:
                view[name] = part.index(True) if True in part else None
    for name in _PER_SEAT:
        del view[name][view["players"] :]
    view["hand"] = [card for card in view["hand"] if card]
    view["may"] = [WAIT] + [PLAY + move for move, legal in enumerate(view["may"]) if legal]
    if view["last_action"] is not None:
        view["last_action"] += PLAY
    return view
