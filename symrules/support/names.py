"""What the name of a column says about it."""

import re

_ID_NAME = re.compile(
    r"""(?x)
      (?i: (?<![a-z]) (?:id|uid|uuid|guid|identifier) (?![a-z]) )
    | [a-z] (?:Id|ID) $
    | (?i: ^ (?:index|idx|key|no\.?|\#|row[ _]?(?:id|names?|number)?) $ )
    | (?i: ^ (?:user|customer|client|patient|order|case|record|sample|passenger) id $ )
    | (?i: ^ (?:unnamed:?\ \d+|__index_level_\d+__) $ )  # what saved row numbers are called
    """
)


def is_named_like_an_id(name: str) -> bool:
    return _ID_NAME.search(name) is not None
