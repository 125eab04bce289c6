"""Where a weight tensor keeps its units."""

import re
from dataclasses import dataclass, field, replace

from torch import Tensor

COUNT = "[1-9][0-9]*"
SYNTAX = re.compile(
    rf"(?P<stack>stacked_rows|stacked_columns)|(?P<unit>rows|columns|transposed_conv)"
    rf"(?:/(?:(?P<blocks>{COUNT})|(?P<sizes>{COUNT}(?:\+{COUNT})+)))?"
)


@dataclass(frozen=True)
class Layout:
    """A tensor holds `blocks` matrices, and each is capped by itself."""

    unit: str = "rows"
    blocks: int = 1
    letters: str = field(default="", compare=False)  # that name the blocks; else they are numbered
    sizes: tuple[int, ...] = ()  # of the blocks, if they are unequal

    @classmethod
    def parse(cls, given: str | int) -> "Layout":
        """As the tools read project.layout, where a number alone counts blocks of rows."""
        parts = SYNTAX.fullmatch(f"rows/{given}" if str(given).isdigit() else str(given))
        if not parts:
            raise ValueError(
                f"layout: {given!r} is not rows, columns or transposed_conv, with /N after it for "
                "N equal blocks or /A+B+C for blocks of those sizes; nor is it stacked_rows or "
                "stacked_columns"
            )
        if parts["sizes"]:
            sizes = tuple(map(int, parts["sizes"].split("+")))
            return cls(parts["unit"], len(sizes), sizes=sizes)
        return cls(parts["stack"] or parts["unit"], int(parts["blocks"] or 1))

    @property
    def is_stack(self) -> bool:
        return self.unit.startswith("stacked")

    def __str__(self) -> str:
        if self.blocks == 1 or self.is_stack:
            return self.unit
        return f"{self.unit}/{'+'.join(map(str, self.sizes)) or self.blocks}"

    def fitted(self, name: str, weight: Tensor) -> "Layout":
        """Checks the layout against a tensor. A stack takes its number of blocks from that."""
        shape = " x ".join(map(str, weight.shape))
        axes = 3 if self.is_stack else 2 if self.unit == "columns" else weight.ndim
        if weight.ndim != axes:
            count = "three" if self.is_stack else "two"
            raise ValueError(
                f"{name}: the layout {self} needs {count} axes, and the shape is {shape}"
            )
        if self.is_stack:
            return replace(self, blocks=len(weight))
        length = weight.shape[1 if self.unit == "columns" else 0]
        if length != sum(self.sizes) if self.sizes else length % self.blocks:
            raise ValueError(f"{name}: the shape {shape} does not divide into the layout {self}")
        return self

    def matrix_name(self, name: str, block: int) -> str:
        if self.blocks == 1:
            return name
        return f"{name}:{self.letters[block] if self.letters else block}"

    def units(self, weight: Tensor, block: int) -> Tensor:
        """A view of one block, whose first axis counts its units."""
        units = weight.detach()
        if self.is_stack:
            return units[block].T if self.unit == "stacked_columns" else units[block]
        if self.unit == "columns":
            units = units.T
        size = self.sizes[block] if self.sizes else len(units) // self.blocks
        first = sum(self.sizes[:block]) if self.sizes else block * size
        units = units[first : first + size]
        return units.transpose(0, 1) if self.unit == "transposed_conv" else units
