"""A config's keys, each of which must be read or be known to change nothing."""

from collections.abc import Collection, Mapping
from typing import Any, NoReturn

IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


class Fields:
    def __init__(self, given: Mapping[str, Any], defaults: Mapping[str, Any]) -> None:
        self._unread = {key: value for key, value in given.items() if value is not None}
        self._values = {**defaults, **given}

    def get(self, key: str) -> Any:
        self._unread.pop(key, None)
        return self._values.get(key)

    def refuse(self, key: str, reason: str = "which is not modelled") -> NoReturn:
        raise ValueError(f"{key} is {self._values.get(key)!r}, {reason}")

    def required(self, key: str) -> Any:
        if (value := self.get(key)) is None:
            self.refuse(key, "but it is needed")
        return value

    def flag(self, key: str) -> bool:
        """Null turns a step off."""
        if (value := self.get(key)) not in (None, False, True):
            self.refuse(key, "but must be true or false")
        return bool(value)

    def share(self, key: str) -> float:
        value = self.get(key)
        if not isinstance(value, int | float) or not 1e-6 < value < 1e6:
            self.refuse(key, "but must be a positive number")
        return float(value)

    def lengths(self, key: str, values: Any) -> list[int]:
        """`values` are the key's own, or some of them."""
        if not isinstance(values, list | tuple) or any(
            type(each) is not int or not 0 < each < 2**31 for each in values
        ):
            self.refuse(key, "but its lengths must be whole numbers above 0")
        return list(values)

    def choice(self, key: str, known: Mapping[Any, str]) -> str:
        value = self.get(key)
        if not isinstance(value, str | int) or value not in known:
            self.refuse(key)
        return known[value]

    def require_read(self, idle: Collection[str]) -> None:
        for key in sorted(self._unread.keys() - set(idle), key=str):
            self.refuse(key, "a key that is not modelled and may change the result")
