"""Turns a call's keywords into a launch."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Union

from . import _native
from ._arrays import LentArray, is_array
from ._native import InputError

Path = Union[str, "os.PathLike[str]"]
Progress = Callable[[str, float], object]

EXTENSIONS = {"opencl": ".cl", "cl": ".cl", "hip": ".hip", "cuda": ".hip", "llvm": ".ll", "ll": ".ll"}
# Python keeps the words global and with for itself.
KEYS = {"grid": "global", "group": "local", "with_": "with"}
REPEATED_KEYS = {"args", "buffers", "dumps", "defines", "includes", "build_options", "set", "with"}
MOST_JOBS = 65536


def option_text(value: object) -> str:
    """A value as it would be typed on the command line."""
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    if hasattr(value, "tolist"):
        return option_text(value.tolist())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, numbers.Real):
        return repr(int(value) if isinstance(value, numbers.Integral) else float(value))
    if isinstance(value, (tuple, list, range)):
        return ",".join(map(option_text, value))
    raise InputError(f"expected a number, a string or a list, not {type(value).__name__}")


def value_text(key: str, value: object) -> str:
    """The value of one entry of args, defines or the like."""
    if key.startswith("defines") and isinstance(value, bool):
        return str(int(value))  # the preprocessor takes "true" for 0
    if key.startswith("args") and isinstance(value, (tuple, list)):
        return "{" + option_text(value) + "}"
    return "null" if key.startswith("args") and value is None else option_text(value)


def entries(key: str, value: object) -> list[str]:
    """Each use of an option that can be repeated."""
    if isinstance(value, Mapping):
        return [
            str(name) if item is None and key == "defines" else f"{name}={value_text(key, item)}"
            for name, item in value.items()
        ]
    is_several = isinstance(value, Iterable) and not isinstance(value, str)
    return [option_text(item) for item in (value if is_several else [value])]  # type: ignore[attr-defined]


def whole_number(name: str, value: object, least: int = 0, most: int = 2**31 - 1) -> int:
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} needs a whole number from {least} to {most}, not {value!r}")
    return int(value)


def path_bytes(path: Path | None) -> bytes:
    encoded = os.fsencode(path or "")
    if b"\0" in encoded:
        raise InputError("no path can hold a zero byte")
    return encoded


def host(jobs: int | None, progress: Progress | None = None) -> _native.Host:
    return _native.Host(None if jobs is None else whole_number("jobs", jobs, 1, MOST_JOBS), progress)


def load_plugin(*files: Path) -> None:
    """Adds the policies, parameters and counters of plug-ins to this process, for every later call."""
    for file in files:
        _native.load_plugin(path_bytes(file))


def open_job(file: Path | None, keywords: dict[str, Any]) -> _native.Job:
    language = keywords.pop("language", None)
    if file is None:
        text = keywords.pop("source", None)
    else:
        text = file if isinstance(file, str) and "\n" in file or "{" in str(file) and not os.path.exists(file) else None
    if isinstance(text, os.PathLike):
        file, text = text, None
    if text is None:
        if file is None:
            raise InputError("give the path of a kernel's file, or its text as source=...")
        return _native.Job(path_bytes(file))
    language = language or ("hip" if "__global__" in text else "opencl")
    if str(language).lower() not in EXTENSIONS:
        raise InputError(f"language is opencl, hip or llvm, not {language!r}")
    return _native.Job(b"source" + EXTENSIONS[language.lower()].encode(), text)


class Launch:
    """A file or a source text, with the keywords applied over it."""

    def __init__(self, file: Path | None, keywords: dict[str, Any]) -> None:
        load_plugin(*entries("plugin", keywords.pop("plugin", None) or []))
        self.job = open_job(file, keywords)
        self.arrays: list[LentArray] = []
        for keyword, value in keywords.items():
            key = KEYS.get(keyword, keyword)
            if value is None:
                continue
            if key == "args" and isinstance(value, (tuple, list)):
                value = dict(enumerate(value))
            if key in ("args", "buffers") and isinstance(value, Mapping):
                self.lend(key, {str(name): item for name, item in value.items() if is_array(item)})
                value = {name: item for name, item in value.items() if not is_array(item)}
            for text in entries(key, value) if key in REPEATED_KEYS else [self.size_text(key, value)]:
                self.job.set(key, os.fsencode(text))

    @staticmethod
    def size_text(key: str, value: object) -> str:
        # Commas in a plain grid could be meant to group thousands, which a tuple's cannot.
        text = option_text(value)
        is_plain_grid = key == "global" and not isinstance(value, str) and text.replace(",", "").isdigit()
        return text.replace(",", "x") if is_plain_grid else text

    def lend(self, key: str, values: dict[str, object]) -> None:
        """One array that is passed for several parameters is one buffer, as it would be on a card."""
        users: dict[LentArray, list[str]] = {}
        for name, value in values.items():
            array = LentArray(name, value)
            earlier = next((other for other in [*self.arrays, *users] if array.is_the_same_as(other)), array)
            if earlier is not array and (key == "buffers" or earlier in self.arrays):
                raise InputError(
                    f"'{name}' and '{earlier.name}' are one array; name it in buffers alone, and pass \"@NAME\" for it"
                )
            users.setdefault(earlier, []).append(name)
        for array, names in users.items():
            self.arrays.append(array)
            if len(names) == 1:
                self.job.set_array(key, array.name, array.form, array.data)
                continue
            shared = "array_of_" + "".join(filter(str.isalnum, array.name))
            self.job.set_array("buffers", shared, array.form, array.data)
            for name in names:
                self.job.set("args", f"{name}=@{shared}".encode())
