"""CodeBLEU's counts for one pair, with the `codebleu` package's keywords and data-flow analysis."""

from collections.abc import Hashable, Sequence
from functools import cache
from importlib.resources import files

from codebleu.parser import remove_comments_and_docstrings
from tree_sitter import Node

from harness.languages import LANGUAGES, trees
from harness.metrics import data_flow
from harness.metrics.ngrams import ngram_matches, overlap

# The package's analysis is exponential in the depth of loops and cubic in the size of an assignment. These bounds
# are several times any released function's, and do not depend on the machine's speed.
_MOST_TOKENS = 3000
_DEEPEST_TREE = 150
_MOST_WORK = 300_000
# These make an edge for each pair of their variables. Python's make one list for each target, which is cheaper.
_PAIR_COSTS = dict.fromkeys(["assignment_expression", "update_expression", "variable_declarator"], 1 / 4)
_PAIR_COSTS |= {"postfix_unary_expression": 1 / 4, "assignment": 1 / 40, "augmented_assignment": 1 / 40}


def counts(language: str, guess: list[str], gold: list[str]) -> list[float]:
    """The two lengths, then matches and totals: four precisions, four recalls, subtrees, and data-flow edges."""
    matches = ngram_matches(guess, gold)
    precisions, recalls = (
        [(found, max(1, len(side) - shorter)) for shorter, found in enumerate(matches)] for side in (guess, gold)
    )
    # In the unigram recall, a keyword weighs 1 and any other token 0.2.
    our_keywords, their_keywords = ([token for token in side if token in _keywords(language)] for side in (guess, gold))
    weighted = (
        (matches[0] + 4 * overlap(our_keywords, their_keywords)) / 5,
        max(1, (len(gold) + 4 * len(their_keywords)) / 5),
    )
    pairs: list[tuple[float, float]] = [*precisions, weighted, *recalls[1:]]
    (our_trees, our_edges), (their_trees, their_edges) = _structure(language, guess), _structure(language, gold)
    pairs.append((sum(map(set(our_trees).__contains__, their_trees)), max(1, len(their_trees))))
    pairs.append((overlap(our_edges, their_edges), len(their_edges)))
    return [len(guess), len(gold), *(count for pair in pairs for count in pair)]


@cache
def _keywords(language: str) -> frozenset[str]:
    return frozenset(files("codebleu").joinpath("keywords", f"{language}.txt").read_text(encoding="utf-8").split())


def _structure(language: str, tokens: Sequence[str]) -> tuple[list[str], list[Hashable]]:
    """The subtrees and the data-flow edges, from one parse."""
    code = trees.encoded(" ".join(tokens[:_MOST_TOKENS])).decode()
    if not LANGUAGES[language].indented:  # There it changes nothing on one line, but fails on some interpreters.
        code = remove_comments_and_docstrings(code, language)
    root = trees.parse(language, code).root_node
    branches, work = _survey(root)
    edges = data_flow.edges(language, code, root) if branches and work <= _MOST_WORK else []
    return list(map(str, branches)), edges


def _survey(root: Node) -> tuple[list[Node], float]:
    """The root and every node with children, and the data-flow analysis's cost. No nodes if the tree is too deep."""
    branches, work, stack = [], 0.0, [(root, 0, 1)]
    while stack:
        node, depth, repeats = stack.pop()
        if depth > _DEEPEST_TREE:
            return [], 0
        branches.append(node)
        repeats *= 2 if node.type in data_flow.LOOPS else 1
        work += repeats * (node.child_count + _PAIR_COSTS.get(node.type, 0) * node.descendant_count**2)
        stack += [(child, depth + 1, repeats) for child in node.children if child.child_count]
    return branches, work
