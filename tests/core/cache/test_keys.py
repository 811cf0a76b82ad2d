import ast
import io
import tokenize

import pytest

from tests.support.browser import ROOT
from xwins.core.cache import compute_digest, create_private_scope, is_private
from xwins.core.cache.keys import strip_comments

SOURCE = b'''"""Module."""

import math

URL = "page  # anchor"


def compute_area(radius):
    """Return the area."""
    # Archimedes.
    return math.pi * radius**2  # Squared.
'''


def test_a_private_scope_propagates_through_digests():
    scope = create_private_scope()
    assert is_private(compute_digest("key", (1, f"{compute_digest(scope)} suffix")))
    assert not is_private(compute_digest("key", compute_digest("")))


def test_scopes_are_equal_only_for_equal_secrets():
    assert create_private_scope() != create_private_scope()
    assert create_private_scope("link") == create_private_scope("link") != create_private_scope("")


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        (b"Module.", b"Circles.\n\nTwo lines.", True),
        (b'    """Return the area."""\n', b"", True),
        (b"    # Archimedes.\n", b"", True),
        (b"  # Squared.", b"  # It's \"squared.", True),
        (b"anchor", b"other", False),
        (b"**2", b"**3", False),
    ],
)
def test_only_code_affects_the_version(old, new, is_same):
    assert (strip_comments(SOURCE) == strip_comments(SOURCE.replace(old, new))) == is_same


def list_code_tokens(source):
    """Return the tokens of `source` other than comments and whitespace."""
    tokens = tokenize.generate_tokens(io.StringIO(source.decode()).readline)
    return [token for token in tokens if token.string.strip() and token.type != tokenize.COMMENT]


@pytest.mark.slow
def test_stripping_removes_only_comments_and_docstrings_from_this_project():
    for package in ("core", "pages", "ui"):
        for path in (ROOT / package).rglob("*.py"):
            source = path.read_bytes()
            docstring_lines = {
                node.lineno
                for node in ast.walk(ast.parse(source))
                if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            }
            expected = [
                token.string
                for token in list_code_tokens(source)
                if not (token.string.startswith('"""') and token.start[0] in docstring_lines)
            ]
            stripped = list_code_tokens(strip_comments(source))
            assert [token.string for token in stripped] == expected, path
