"""The 36 TimeBank documents of TB-Dense, whose splits MATRES's subset and TDDiscourse share."""

from collections.abc import Sequence

import tempre

_NAMES = {
    "train": """
        ABC19980108.1830.0711 ABC19980114.1830.0611 ABC19980120.1830.0957 ABC19980304.1830.1636
        AP900815-0044 AP900816-0139 APW19980213.1310 APW19980213.1320 APW19980213.1380
        APW19980219.0476 APW19980227.0468 APW19980227.0476 CNN19980222.1130.0084
        CNN19980227.2130.0067 NYT19980206.0460 NYT19980206.0466 PRI19980121.2000.2591
        PRI19980205.2000.1890 PRI19980205.2000.1998 PRI19980213.2000.0313 ea980120.1830.0071
        ea980120.1830.0456
    """,
    "dev": """
        APW19980227.0487 CNN19980223.1130.0960 NYT19980212.0019 PRI19980216.2000.0170
        ed980111.1130.0089
    """,
    "test": """
        APW19980227.0489 APW19980227.0494 APW19980308.0201 APW19980418.0210
        CNN19980126.1600.1104 CNN19980213.2130.0155 NYT19980402.0453 PRI19980115.2000.0186
        PRI19980306.2000.1675
    """,
}
SPLIT_OF = {name: split for split, names in _NAMES.items() for name in names.split()}


def text_files(folder: str = "tempeval3/timebank") -> list[str]:
    return [f"{folder}/{name}.tml" for name in SPLIT_OF]


def in_splits(documents: Sequence[tempre.Document]) -> dict[str, list[tempre.Document]]:
    return {split: [d for d in documents if SPLIT_OF[d.id] == split] for split in _NAMES}
