"""The model registry. Every page, table and shared test uses `MODELS`."""

from xwins.core.errors import UserError
from xwins.core.models.baseruns import BASERUNS, BASERUNS_ESTIMATED
from xwins.core.models.conditional import CONDITIONAL, CONDITIONAL_FITTED
from xwins.core.models.model import Model
from xwins.core.models.opponents import (
    OPPONENT_ADJUSTED,
    OPPONENT_ADJUSTED_FITTED,
    SCHEDULE_ADJUSTED,
)
from xwins.core.models.pythagorean import (
    LINEAR,
    PYTHAGENPAT,
    PYTHAGENPORT,
    PYTHAGOREAN,
    PYTHAGOREAN_183,
    PYTHAGOREAN_FITTED,
    WEIBULL_MEANS,
)
from xwins.core.models.run_distribution import RUN_DISTRIBUTION
from xwins.core.models.weibull import WEIBULL, WEIBULL_MIXTURE

_MODELS_IN_DISPLAY_ORDER = (
    PYTHAGENPAT,
    PYTHAGOREAN_183,
    BASERUNS,
    PYTHAGOREAN,
    PYTHAGENPORT,
    PYTHAGOREAN_FITTED,
    LINEAR,
    WEIBULL_MEANS,
    BASERUNS_ESTIMATED,
    RUN_DISTRIBUTION,
    WEIBULL,
    WEIBULL_MIXTURE,
    CONDITIONAL_FITTED,
    CONDITIONAL,
    SCHEDULE_ADJUSTED,
    OPPONENT_ADJUSTED_FITTED,
    OPPONENT_ADJUSTED,
)
MODELS: dict[str, Model] = {model.key: model for model in _MODELS_IN_DISPLAY_ORDER}


def find_model(key: str) -> Model:
    """Return the model whose key is `key`, ignoring case; raise `UserError` if none is."""
    try:
        return MODELS[key.strip().lower()]
    except KeyError:
        raise UserError(f"There is no model {key!r}; use one of {', '.join(MODELS)}.") from None
