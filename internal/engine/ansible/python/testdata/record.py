"""Record Python's answers to random questions: python3 record.py | gzip -9n > recorded.json.gz"""

import configparser
import fnmatch
import glob
import json
import os
import random
import shlex
import sys
import tempfile
from collections.abc import Callable

FILES = ["a", "b.txt", ".h", "d/a", "d/.h", "d/b.txt", "d/e/a", ".d/a", "[a]/a"]
ENVIRONMENT = {"HOME": "/home/me/", "A": "1", "A_B": "$A", "E": "", "a b": "~"}
CODECS = ["utf-8", "UTF8", "u8", "ascii", "us-ascii", "utf_8_sig", "utf-16", "utf-16-le", "UTF-16BE", "latin-1", "latin", "l1", "iso-8859-1", "latin9", "iso8859-15", "cp1251", "windows-1251", "cp1252", "windows-1252", "shift_jis", "sjis", "cp932", "ms932", "euc-jp"]
INI_LINES = [
    "[a]", "[b]", "[c] x", "[DEFAULT]", "[]", "", "", "# c", " ; c", "k=1", "K2 : v ; c", "k3=a;b # c", "k4 =", "bare",
    "  more", "\tk5=2", "=v", "r=%(k)s", "r2=%(R)s-%%", "p=50%", "loop=%(loop)s", "u=é\r",
]  # fmt: skip

rng = random.Random(1)


def text(pieces: list[str], longest: int) -> str:
    return "".join(rng.choices(pieces, k=rng.randint(0, longest)))


def attempt(function: Callable[..., object], *arguments: object) -> object:
    """Return the function's answer, or None if it rejects the arguments."""
    try:
        return function(*arguments)
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return None


def read_ini(source: str, inline: bool, no_value: bool, keep_case: bool) -> list[object]:
    parser = configparser.ConfigParser(inline_comment_prefixes=(";",) if inline else None, allow_no_value=no_value)
    if keep_case:
        parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read_string(source)
    return [
        [section, key, parser.get(section, key, raw=True), attempt(parser.get, section, key)]
        for section in parser.sections()
        for key in parser.options(section)
    ]


def main() -> None:
    cases: list[tuple[str, list[object], object]] = []
    for _ in range(3000):
        pattern, name = text([*"ab/é**?[[]]!-^\\", "[a-c]", "[!a]"], 5), text([*"aaabc/é]-![\\"], 2)
        cases.append(("match", [pattern, name], fnmatch.fnmatchcase(name, pattern)))
    for _ in range(600):
        line = text([*"aé  \t\n'\"\\#$=", "'b c'", '"d\\"e"'], 7)
        cases.append(("split", [line], attempt(shlex.split, line)))
        cases.append(("split-commented", [line], attempt(shlex.split, line, True)))
        cases.append(("quote", [line], shlex.quote(line)))
    os.environ.clear()
    os.environ.update(ENVIRONMENT)
    for _ in range(600):
        path = text([*"~~/${}Aé", "$A", "${A}", "_B", "$E", "${a b}", "$NO"], 5)
        cases.append(("expand", [path], os.path.expanduser(os.path.expandvars(path))))
    for _ in range(800):
        source = "\n".join(["[s]"] * (rng.random() < 0.9) + rng.choices(INI_LINES, k=rng.randint(0, 6)))
        dialect = [rng.random() < 0.5 for _ in range(3)]
        cases.append(("ini", [source, *dialect], attempt(read_ini, source, *dialect)))
    for codec in CODECS:
        for sample in ("abc", "é", "€", "Ж", "日本"):
            if encoded := attempt(lambda s, c: s.encode(c).hex(), sample, codec):
                cases.append(("encode", [sample, codec], encoded))
    with tempfile.TemporaryDirectory() as folder:
        for file in FILES:
            os.makedirs(os.path.dirname(f"{folder}/{file}"), exist_ok=True)
            open(f"{folder}/{file}", "w").close()
        for _ in range(400):
            parts = rng.choices(["*", "*", "?", ".*", "d", "a", ".d", "*.txt", "[a]", "[!a]", ".", "[[]a]"], k=rng.randint(1, 3))
            pattern = "/".join(parts) + "/" * (rng.random() < 0.2)
            cases.append(("glob", [pattern], sorted(glob.glob(pattern, root_dir=folder))))
    json.dump({"python": sys.version.split()[0], "files": FILES, "environment": ENVIRONMENT, "cases": cases}, sys.stdout)


main()
