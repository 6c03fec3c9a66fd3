"""One published figure beside what gcnsim gives for it."""
from collections.abc import Mapping
from dataclasses import dataclass

# A line of a data set's CSV file, by column.
Row = Mapping[str, str]


@dataclass(frozen=True)
class Comparison:
    card: str
    case: str
    unit: str
    measured: float
    simulated: float
    subsets: tuple[str, ...] = ()  # that are also reported on their own
    set_aside: str = ""  # why no model could be expected to match it

    @property
    def error(self) -> float:
        return self.simulated / self.measured - 1
