"""Holding a table to the columns that an estimator was fitted on.

scikit-learn has such a check, but which frames it finds names in depends on its version. The
messages here have its wording, which its estimator checks and its users' filters look for.
"""

import warnings

from symrules.data.frames.tables import Container
from symrules.errors import DataError, visible

_LISTED = 5


def require_same_columns(estimator: str, fitted: list[str], is_named: bool, X: Container) -> None:
    """If only one of the tables has names, columns pair up by position, with a warning."""
    if X.names is None and is_named:
        message = f"X does not have valid feature names, but {estimator} was fitted with"
        warnings.warn(f"{message} feature names", stacklevel=4)
    elif X.names is not None and not is_named:
        message = f"X has feature names, but {estimator} was fitted without"
        warnings.warn(f"{message} feature names", stacklevel=4)
    elif X.names is not None and X.names != fitted:
        unseen = _listing("unseen at fit time", {*X.names} - {*fitted})
        missing = _listing("seen at fit time, yet now missing", {*fitted} - {*X.names})
        fault = unseen + missing or "Feature names must be in the same order as they were in fit.\n"
        raise DataError(
            f"The feature names should match those that were passed during fit.\n{fault}"
        )
    if X.n_columns != len(fitted):
        raise DataError(
            f"X has {X.n_columns} features, but {estimator} is expecting {len(fitted)} features "
            "as input."
        )


def _listing(heading: str, names: set[str]) -> str:
    lines = [*map(visible, sorted(names)[:_LISTED]), *(["..."] if len(names) > _LISTED else [])]
    return f"Feature names {heading}:\n" + "".join(f"- {line}\n" for line in lines) if names else ""
