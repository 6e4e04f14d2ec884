"""What is indexed and skipped by default, and the one way that a project's file is read."""

import codecs
import os
import re
import stat
from pathlib import Path

from contextshrinker.core.errors import UnreadableFileError

PROSE = frozenset([".md", ".mdx", ".rst", ".txt", ".adoc"])
DATA = frozenset([".json", ".jsonc", ".yaml", ".yml", ".toml"])
STYLE = frozenset([".css", ".scss", ".sass", ".less"])
_CODE = """
    .astro .bash .c .cc .cjs .clj .cpp .cs .cts .cxx .dart .erl .ex .exs .fs .go .gradle .graphql
    .groovy .h .hpp .hs .java .jl .js .jsx .kt .kts .lua .m .mjs .ml .mm .mts .php .pl .prisma
    .proto .ps1 .py .pyi .r .rake .rb .rs .scala .sh .sol .sql .svelte .swift .tf .ts .tsx .vue .zig
"""
CODE = frozenset(_CODE.split())
_BINARY = """
    .7z .a .aar .ai .apk .avi .avif .bin .bmp .bz2 .class .db .dex .dll .dmg .doc .docx .dylib .eot
    .eps .exe .flac .gif .gz .heic .icns .ico .jar .jpeg .jpg .kuzu .m4a .mo .mov .mp3 .mp4 .npy
    .npz .o .odt .ogg .onnx .otf .parquet .pdf .pickle .pkl .png .ppt .pptx .psd .pyc .rar .so
    .sqlite .sqlite3 .tar .tgz .tif .tiff .ttf .war .wasm .wav .webm .webp .whl .woff .woff2 .xls
    .xlsx .xz .zip .zst
"""
BINARY = frozenset(_BINARY.split())
"""Extensions that are not worth opening. Any other file is text, unless its bytes say otherwise."""
RECORDS = frozenset([".csv", ".tsv", ".jsonl", ".ndjson", ".geojson", ".log", ".svg", ".snap"])
"""Text that programs write, in which a question seldom has its answer."""
NOT_TEXT, PRIVATE_KEY = "binary", "holds a private key"

_SKIPPED = """
    node_modules/ bower_components/ jspm_packages/ site-packages/ Pods/ .venv/ .yarn/ .pnpm-store/
    /vendor/ **/static/**/vendor/ **/assets/**/vendor/ **/public/**/vendor/
    __pycache__/ .tox/ .nox/ .eggs/ *.egg-info/ .mypy_cache/ .pytest_cache/ .ruff_cache/
    .hypothesis/ .ipynb_checkpoints/ .gradle/ .terraform/ .next/ .nuxt/ .svelte-kit/ .turbo/
    .cache/ .idea/ .hg/ .svn/ .jj/ LC_MESSAGES/ __MACOSX/ ._*
    _ide_helper*.php .phpstorm.meta.php **/public/build/assets/
    *.min.js *.min.mjs *.min.css *.js.map *.mjs.map *.css.map *.ts.map .pnp.* .DS_Store *.swp *~
    *.lock *-lock.json *-lock.yaml npm-shrinkwrap.json go.sum go.work.sum
    /contextshrinker-report.md
"""
SKIPPED = _SKIPPED.split()
BUILD_OUTPUT = ["dist/", "**/build/lib/", "htmlcov/"]
"""Skipped only outside git, which otherwise knows better what is built and what is written."""

MARKERS = {
    "pyvenv.cfg": "a virtual environment",
    "conda-meta": "a conda environment",
    "CACHEDIR.TAG": "a cache or build folder",
}
VENDOR_MARKERS = frozenset(["modules.txt", "autoload.php", "bundle"])

_SECRET_NAME = r"""(?xi)
      \.env(\..*)? | \.envrc | \.netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd
    | id_(rsa|dsa|ecdsa|ed25519) | \.?mcp(_config)?\.json | settings\.local\.json | auth\.json
    | id_(ecdsa|ed25519)_sk | _netrc | \.git-credentials | \.dockercfg | \.s3cfg | \.my\.cnf
    | \.dev\.vars(\..*)? | \.flaskenv | \.terraformrc | \.vault[-_]?(token|pass).* | \..*_history
    | \.?(secrets?|credentials?|kubeconfig|token) | (.*[._-])?(secret|api)[_-]?key(\.txt)?
    | .*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|ovpn|har|tfvars|tfstate)
      (\.(json|bak|backup|old|orig|local|prod|production))?
    | (.*[._-])?(secrets?|credentials?|service[_-]?account(key)?|kubeconfig)([._-].*)?
      \.(jsonc?|ya?ml|toml|ini|cfg|conf|properties|xml|txt)
"""
_SECRET_FOLDERS = frozenset([".ssh", ".aws", ".gnupg", ".kube", ".secrets"])

MAX_BYTES = 4_000_000
MAX_DATA_BYTES = 1_000_000
_START = 8000  # bytes, by which git too tells text from binary
_STRAY_NULS, _MOST_NUL_SHARE = 4, 0.05
_BUNDLED = frozenset([".js", ".mjs", ".cjs", ".css", ".json"])
_MINIFIED_BYTES, _MINIFIED_LINE = 20_000, 1_000
_WIDE_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE  # their text holds NULs
_OPEN = os.O_RDONLY | sum(getattr(os, each, 0) for each in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def extension(path: str) -> str:
    """The last suffix in lower case, or the whole name of a file that has none."""
    name = path.rpartition("/")[2]
    return name[max(name.rfind("."), 0) :].lower()


def is_secret(path: str) -> bool:
    """Whether a file's name says that it holds credentials. No rule brings one back."""
    *folders, name = path.split("/")
    if not _SECRET_FOLDERS.isdisjoint(folders) or re.fullmatch(_SECRET_NAME, name):
        return True
    return extension(name) in DATA and ("secrets" in folders or ".docker" in folders)


def read_source(root: Path, path: str) -> bytes:
    """The bytes of a file that a scan listed, unless they show that it is not to be indexed."""
    kind = extension(path)
    is_code = kind in CODE or kind in PROSE or kind == ".ipynb"
    data = read_text_file(root, path, MAX_BYTES if is_code else MAX_DATA_BYTES)
    if kind in _BUNDLED and len(data) > _MINIFIED_BYTES:
        lines = max(data.count(b"\n"), data.count(b"\r")) + 1
        if len(data) > lines * _MINIFIED_LINE:
            raise UnreadableFileError("minified")
    return data


def read_text_file(root: Path, path: str, limit: int) -> bytes:
    """The bytes of a regular file of text, of at most `limit` bytes, that is no private key."""
    full = f"{root}{os.sep}{path}"  # the long spelling of a path on Windows takes no other slash
    try:
        with open(full, "rb", 0, opener=lambda name, _: os.open(name, _OPEN)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableFileError("not a regular file")
            data = file.read(_START) if status.st_size > limit else file.readall()
    except OSError as error:
        raise UnreadableFileError(f"cannot be read: {error.strerror}") from error
    if _is_binary(data[:_START]):
        raise UnreadableFileError(NOT_TEXT)
    if status.st_size > limit:
        raise UnreadableFileError(f"larger than the limit of {limit // 1_000_000} MB")
    kind = extension(path)
    if kind not in CODE and kind not in PROSE and b"PRIVATE KEY-----" in data:
        raise UnreadableFileError(PRIVATE_KEY)
    return data


def _is_binary(start: bytes) -> bool:
    """NULs in strings, such as those of PHP's serialised objects, do not lose a file."""
    nuls = start.count(0)
    if nuls <= _STRAY_NULS or start.startswith(_WIDE_MARKS):
        return False
    is_utf8 = "\ufffd" not in start.decode(errors="replace")[:-1]  # the last may be cut in two
    return nuls > _MOST_NUL_SHARE * len(start) or not is_utf8
