"""Thunkery's values in gdb: `source verify/gdb/thunkery.py`.

It only reads memory, so it works on core files. Every offset comes from the program itself.
"""

import re
from dataclasses import dataclass
from functools import cache

import gdb

VARIANTS = ("default", "separate", "odd", "compact")
SYMBOLS = ("thunkery_layout", "thk_default_leaf", "thk_leaf_distances")
MOST_FIELDS = 16
MOST_BYTES = 48
MOST_CLOSURES = 1000
LEAF_SPAN = 1 << 32


def read(address: int, size: int, signed: bool = False) -> int:
    big = "big" in gdb.execute("show endian", to_string=True)
    memory = gdb.selected_inferior().read_memory(address, size)
    return int.from_bytes(bytes(memory), "big" if big else "little", signed=signed)


def pointer_size() -> int:
    return int(gdb.lookup_type("char").pointer().sizeof)


def read_text(address: int) -> str:
    text = gdb.Value(address).cast(gdb.lookup_type("char").pointer()).string(errors="replace")
    return repr(str(text))[1:-1]


@dataclass(frozen=True)
class Table:
    name: str
    kind: str
    layout: str
    payload_words: int
    pointer_mask: int
    index: int
    tag: int


class Target:
    """The layout that verify/gdb/layout.cpp publishes, and what can be read with it."""

    def __init__(self, entries: int, default_leaf: int, leaf_distances: int) -> None:
        self.default_leaf, self.leaf_distances = default_leaf, leaf_distances
        self.at: dict[str, int] = {}
        while name := read_text(entries):
            self.at[name] = read(entries + 32, 8)
            entries += 40
        self.word = self.at["word_size"]

    def names(self, group: str) -> dict[int, str]:
        return {number: name.split("_", 1)[1] for name, number in self.at.items()
                if name.startswith(group + "_")}

    def table(self, header: int) -> Table:
        """Raises gdb.error if there is none before `header`."""
        start = header - self.at["table_size"]

        def field(name: str, size: int) -> int:
            return read(start + self.at["table_" + name], size, name == "details_offset")

        kind = self.names("kind").get(field("kind", 1))
        layout = self.names("layout").get(field("layout", 1))
        if kind is None or layout is None:
            raise gdb.error(f"there is no info table before {header:#x}")
        name = read(start + field("details_offset", 4) + self.at["details_name"], pointer_size())
        return Table(read_text(name), kind, layout, field("payload_words", 2),
                     field("pointer_mask", 4), field("index", 2), field("tag", 1))

    def block(self, address: int) -> dict[str, str] | None:
        pointer = pointer_size()
        leaf = self.default_leaf
        if self.word == 8:
            index = address // LEAF_SPAN % self.at["leaf_count"]
            leaf = (leaf + read(self.leaf_distances + 8 * index, 8)) % (1 << 64)
        offset = address % LEAF_SPAN
        chunk = read(leaf + self.at["leaf_chunks"] + offset // self.at["chunk_size"] * pointer,
                     pointer)
        size = self.at["block_size"]
        if not chunk:
            return None
        within = address - read(chunk + self.at["chunk_start"], pointer)
        if not 0 <= within < self.at["chunk_size"]:
            return None
        block = chunk + self.at["chunk_blocks"] + within // size * self.at["descriptor_size"]

        def field(name: str, width: int) -> int:
            return read(block + self.at["block_" + name], width)

        state = read(leaf + self.at["leaf_states"] + offset // size, 1)
        facts = {
            "block": f"{address // size * size:#x}",
            "heap": f"{read(chunk + self.at['chunk_heap'], pointer):#x}",
            "use": self.names("use")[field("use", 1)],
            "state": " ".join(name for bit, name in self.names("state").items() if state & bit),
            "blocks": str(field("span", 4)),
            "occupied words": str(field("occupied_words", 2)),
            "dirty cards": str(field("cards", 8).bit_count()),
            "pins": str(field("pins", 4)),
        }
        if facts["use"] == "held_back":
            facts["vacated by collection"] = str(field("vacated_in", 8))
        return facts


@cache
def target_of(_inferior: tuple[int, int]) -> Target:
    for variant in VARIANTS:
        try:
            return Target(*(int(gdb.parse_and_eval(f"(unsigned long) &{name}_{variant}"))
                            for name in SYMBOLS))
        except gdb.error:
            continue
    raise gdb.GdbError("This program has no Thunkery heap, is stripped, or is not running.")


def target() -> Target:
    inferior = gdb.selected_inferior()
    return target_of((inferior.num, inferior.pid))


class Printer:
    """Prints as thunkery::show() does."""

    def __init__(self) -> None:
        self.target = target()
        self.closures_left = MOST_CLOSURES

    def signed(self, word: int) -> int:
        bits = 8 * self.target.word
        return word - (word >> (bits - 1) << bits)

    def value(self, word: int, depth: int) -> str:
        shift = self.target.at["immediate_shift"]
        if ~word & ((1 << shift) - 1) == 0:
            return str(self.signed(word) >> shift)
        address = word & -self.target.word
        block = self.target.block(address)
        if block and block["use"] in ("free", "held_back"):
            return f"<stale {word:#x}>"
        try:
            header = read(address, self.target.word)
            if header & 1:
                return f"<forwarded to {header - 1:#x}>"
            table = self.target.table(header)
            self.closures_left -= 1
            if depth == 0 or self.closures_left < 0:
                return f"{table.name}@{address:#x}"
            return f"{table.name}{{{', '.join(self.fields(address, table, depth - 1))}}}"
        except gdb.error:
            return f"<invalid {word:#x}>"

    def fields(self, address: int, table: Table, depth: int) -> list[str]:
        size = self.target.word
        first, count, mask = address + size, table.payload_words, table.pointer_mask
        if table.layout in ("values", "bytes"):
            first, count, mask = first + size, read(first, size), -1
        if table.layout == "bytes":
            start = gdb.selected_inferior().read_memory(first, min(count, MOST_BYTES))
            return [repr(bytes(start))[1:] + (f"... {count} bytes" if count > MOST_BYTES else "")]

        words = [read(first + i * size, size) for i in range(min(count, MOST_FIELDS))]
        is_thunk = table.kind in ("thunk", "selector", "reentrant")
        if is_thunk and words[0] != 0:
            owner = self.target.block(words[0]) if words[0] % size == 0 else None
            if owner and owner["use"] == "stack":
                return ["under evaluation"]
            return ["evaluated to " + self.value(words[0], depth)]
        texts = ["unevaluated" if is_thunk and i == 0
                 else self.value(word, depth) if mask >> i & 1 else f"raw {self.signed(word)}"
                 for i, word in enumerate(words)]
        return texts + ([f"... {count - MOST_FIELDS} more"] if count > MOST_FIELDS else [])


def type_name(value: gdb.Value) -> str:
    """`Value`, `Ref`, `Root` and so on; empty if the type is not Thunkery's."""
    match = re.match(r"(?:thunkery::(?:\w+_variant::)?|(?=thk_))(\w+)(<|$)",
                     value.type.strip_typedefs().unqualified().tag or "")
    return match[1] if match else ""


def word_of(value: gdb.Value) -> int:
    """Of a number, a pointer, or anything of Thunkery's that holds a word."""
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    size = target().word
    match type_name(value):
        case "Value" | "Ref":
            return int(value["bits_"])
        case "Info":
            return int(value["header_"])
        case "thk_value":
            return int(value["bits"])
        case "Root":
            return word_of(value["root_"])
        case "thk_root":
            return read(int(value["frame"]) + size, size)
        case "Handle":
            return read(int(value["slot_"]), size) if int(value["slot_"]) else size - 1
        case "Pin":
            return word_of(value["handle_"])
    return int(value) % (1 << 8 * pointer_size())


class WordPrinter:
    def __init__(self, value: gdb.Value) -> None:
        self.value = value

    def to_string(self) -> str:
        try:
            word = word_of(self.value)
            if type_name(self.value) == "Info":
                return f"the table of {target().table(word).name}"
            return Printer().value(word, 2)
        except gdb.error as error:
            return f"<{error}>"


def find_printer(value: gdb.Value) -> WordPrinter | None:
    known = type_name(value) in ("Value", "Ref", "Info", "Root", "Handle", "Pin",
                                 "thk_value", "thk_root")
    return WordPrinter(value) if known else None


class Command(gdb.Command):  # type: ignore[misc]
    NAME = ""

    def __init__(self) -> None:
        super().__init__(self.NAME, gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if not argument.strip():
            raise gdb.GdbError(str(self.__doc__))
        try:
            print(self.describe(argument))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from error

    def describe(self, argument: str) -> str:
        raise NotImplementedError


def as_lines(facts: dict[str, str]) -> str:
    return "\n".join(f"{name:22}{value}" for name, value in facts.items())


class ValueCommand(Command):
    """thunkery-value [/DEPTH] EXPRESSION: decodes a value or a word, and prints its closure."""

    NAME = "thunkery-value"

    def describe(self, argument: str) -> str:
        match = re.match(r"\s*/(\d+)\s+(.*)", argument)
        depth, expression = (min(int(match[1]), 100), match[2]) if match else (3, argument)
        word = word_of(gdb.parse_and_eval(expression))
        facts = {"word": f"{word:#x}", "value": Printer().value(word, depth)}
        if not re.fullmatch(r"-?\d+", facts["value"]):
            facts["tag"] = str(word % target().word >> target().at["tag_shift"])
        return as_lines(facts)


class InfoCommand(Command):
    """thunkery-info EXPRESSION: decodes the info table of a header, or of a value's closure."""

    NAME = "thunkery-info"

    def describe(self, argument: str) -> str:
        value = gdb.parse_and_eval(argument)
        header = word_of(value)
        if type_name(value) not in ("", "Info") or target().block(header):
            header = read(header & -target().word, target().word)
        table = target().table(header)
        return as_lines({
            "header": f"{header:#x}",
            "symbol": gdb.execute(f"info symbol {header}", to_string=True).strip(),
            "name": table.name,
            "kind": table.kind,
            "layout": table.layout,
            "payload words": "any" if table.layout in ("values", "bytes")
            else str(table.payload_words),
            "pointer mask": f"{table.pointer_mask:#b}",
            "index or arity": str(table.index),
            "tag": str(table.tag),
        })


class BlockCommand(Command):
    """thunkery-block EXPRESSION: describes the block that a value or an address is in."""

    NAME = "thunkery-block"

    def describe(self, argument: str) -> str:
        address = word_of(gdb.parse_and_eval(argument))
        facts = target().block(address)
        return as_lines(facts) if facts else f"{address:#x} is in no heap"


gdb.pretty_printers.append(find_printer)
for command in (ValueCommand, InfoCommand, BlockCommand):
    command()
