"""The names of entries, and the spellings of a PDB id."""

import re
from functools import lru_cache

#: The wwPDB's two forms. An entry that has the short one also has it after `pdb_0000`.
SHORT_ID, EXTENDED_ID = "[1-9][a-z0-9]{3}", "pdb_[a-z0-9]{8}"
_PDB_ID = re.compile(f"(?:pdb_0000)?({SHORT_ID})|{EXTENDED_ID}", re.IGNORECASE | re.ASCII)


def pdb_id_of(name: str) -> str | None:
    """1EHZ for `1ehz` or `pdb_00001ehz`; lower case for an id that has no short form; else None."""
    match = _PDB_ID.fullmatch(name)
    return None if not match else match[1].upper() if match[1] else name.lower()


def extended_id(pdb_id: str) -> str:
    return ("pdb_0000" if len(pdb_id) == 4 else "") + pdb_id.lower()


@lru_cache(maxsize=1024)
def entry_name(name: str) -> str:
    """The name, with an extended PDB id spelled as `pdb_id_of` does. Four characters may be anyone's name."""
    return (pdb_id_of(name) or name) if len(name) > 4 else name


def entry_key(name: str) -> str:
    """Equal for all spellings of one entry, or of a chain written `entry|chain`."""
    entry, bar, rest = name.partition("|")
    return (entry_name(entry) + bar + rest).casefold()
