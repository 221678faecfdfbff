"""Turns the ```cpp blocks of Markdown pages into two C++ files, whose errors point back at the pages.

A block that contains `int main(` is a program, and gets nothing that it does not include. Any other block is a
fragment: statements in a function body, with the names of fragment_scope.hpp. Its leading #include, `using namespace`
and namespace alias lines go outside the function, which is a coroutine if the block contains co_await.
"""

import argparse
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

INCLUDE = re.compile(r"\s*#\s*include\b")
PREAMBLE = re.compile(rf"{INCLUDE.pattern}|\s*(using namespace\b|namespace \w+ =|//|$)")


@dataclass(frozen=True)
class Line:
    page: Path
    number: int
    text: str


type Block = list[Line]


def read_blocks(page: Path) -> Iterator[Block]:
    block: Block | None = None
    for number, text in enumerate(page.read_text(encoding="utf-8").splitlines(), start=1):
        if block is None:
            if text.strip() == "```cpp":
                block = []
        elif text.strip() == "```":
            yield block
            block = None
        else:
            block.append(Line(page, number, text))
    if block is not None:
        raise SystemExit(f"{page}: the last ```cpp block is never closed")


def contains(block: Block, text: str) -> bool:
    return any(text in line.text for line in block)


def located(lines: Block) -> str:
    return "".join(
        f"#line {line.number} {json.dumps(str(line.page), ensure_ascii=False)}\n{line.text}\n" for line in lines
    )


def in_namespace(name: str, block: Block, ending: str = "") -> str:
    """Keeps the block's names apart from other blocks'. Includes cannot go inside a namespace."""
    includes = [line for line in block if INCLUDE.match(line.text)]
    rest = [line for line in block if not INCLUDE.match(line.text)]
    return f"{located(includes)}namespace {name} {{\n{located(rest)}{ending}}}\n"


def render_program(index: int, block: Block) -> str:
    return in_namespace(f"program{index}", block)


def render_fragment(index: int, block: Block) -> str:
    start = next((at for at, line in enumerate(block) if not PREAMBLE.match(line.text)), len(block))
    body = located(block[start:])
    if contains(block, "co_await"):
        function = f"boost::asio::awaitable<void> run() {{\n{body}co_return;\n}}\n"
    else:
        function = f"void run() {{\n{body}}}\n"
    return in_namespace(f"fragments::block{index}", block[:start], function)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the file to write the programs to")
    parser.add_argument("--fragments", type=Path, required=True, help="the file to write the other blocks to")
    parser.add_argument("pages", type=Path, nargs="*")
    arguments = parser.parse_args()

    programs, fragments = "", '#include "fragment_scope.hpp"\n'
    for index, block in enumerate(block for page in arguments.pages for block in read_blocks(page)):
        if contains(block, "int main("):
            programs += render_program(index, block)
        else:
            fragments += render_fragment(index, block)
    arguments.programs.write_text(programs, encoding="utf-8")
    arguments.fragments.write_text(fragments, encoding="utf-8")


if __name__ == "__main__":
    main()
