"""What the annotation methods know of the pictures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from mappings.arrays import Integers, Vectors

Kind = Literal["networks", "words"]


@dataclass(frozen=True, eq=False)
class Features:
    """Blocks of (works, dimensions) bytes, as stored: not centred, and only each row's direction counts.

    For `words` there is one block, "words", of the histograms' square roots. For `networks` the blocks are those in
    `mappings.fields.NETWORK_BLOCKS`; "subject" shares its space with the vectors of texts.
    """

    kind: Kind
    blocks: Mapping[str, Vectors]
    # Gives (works, regions, dimensions) for works in ascending order. All of them are too many to hold.
    regions: Callable[[Integers], Vectors] | None = None

    def __len__(self) -> int:
        return len(next(iter(self.blocks.values())))

    def of(self, works: Integers) -> Features:
        return Features(self.kind, {name: block[works] for name, block in self.blocks.items()})
