"""A JSON object whose members read as attributes."""

from __future__ import annotations

import keyword
import re
from typing import TYPE_CHECKING, Any, ClassVar


def attribute_of(member: str) -> str:
    return f"{member}_" if keyword.iskeyword(member) else member


class Record:
    """A subclass only annotates its members. `raw` is the object as it was read."""

    _kinds: ClassVar[dict[str, type[Record]]] = {}

    def __init_subclass__(cls) -> None:
        Record._kinds[cls.__name__] = cls

    def __init__(self, raw: dict[str, Any]) -> None:
        self.raw = raw

    @classmethod
    def _kind_of(cls, attribute: str) -> type[Record] | None:
        """The record that an annotation names, alone or in a list."""
        annotation = getattr(cls, "__annotations__", {})
        words = re.findall(r"\w+", annotation.get(attribute, ""))
        return next((cls._kinds[word] for word in words if word in cls._kinds), None)

    def __dir__(self) -> list[str]:
        return sorted({*map(attribute_of, self.raw), *vars(self)})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.raw == other.raw

    def __repr__(self) -> str:
        plain = {key: v for key, v in self.raw.items() if not isinstance(v, (list, dict))}
        members = [f"{attribute_of(key)}={value!r}" for key, value in plain.items()]
        return f"{type(self).__name__}({', '.join(members + ['...'] * (plain != self.raw))})"

    if not TYPE_CHECKING:  # so that a type checker still refuses a misspelt member

        def __getattr__(self, attribute: str) -> Any:
            raw, member = vars(self).get("raw", {}), attribute.rstrip("_")
            if member not in raw:
                raise AttributeError(f"{type(self).__name__} has no {attribute!r}")
            value, kind = raw[member], self._kind_of(attribute)
            if kind is not None and value is not None:
                value = [kind(item) for item in value] if isinstance(value, list) else kind(value)
            vars(self)[attribute] = value
            return value
