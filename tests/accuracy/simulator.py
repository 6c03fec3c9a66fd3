"""Runs gcnsim as a user would, and each distinct command only once."""
import json
import subprocess
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).parent / "kernels"


@dataclass(frozen=True)
class Card:
    """A measured card, as a built-in device and what its specification changes."""

    name: str
    device: str
    settings: tuple[str, ...] = ()

    def with_settings(self, *settings: str) -> "Card":
        return Card(self.name, self.device, self.settings + settings)


@dataclass(frozen=True)
class Run:
    seconds: float
    scratch_bytes: int


class Simulator:
    def __init__(self, program: Path, settings: Sequence[str]) -> None:
        self._program = program
        self._settings = settings
        self._outputs: dict[tuple[str, ...], str] = {}
        self._locks: dict[tuple[str, ...], threading.Lock] = defaultdict(threading.Lock)

    def output(self, command: str, card: Card, *arguments: str) -> str:
        settings = [f"--set={setting}" for setting in (*card.settings, *self._settings)]
        words = (str(self._program), command, f"--device={card.device}", *settings, *arguments)
        with self._locks[words]:
            if words not in self._outputs:
                done = subprocess.run(words, capture_output=True, text=True, check=False)
                if done.returncode != 0:
                    raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr}")
                self._outputs[words] = done.stdout
            return self._outputs[words]

    def run(self, card: Card, source: Path, defines: Mapping[str, object], *options: str) -> Run:
        macros = [f"-D{name}={value}" for name, value in defines.items()]
        result = json.loads(self.output("run", card, str(source), "--json", *macros, *options))
        return Run(result["seconds"], result["scratch_bytes"])
