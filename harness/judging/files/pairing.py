"""Which function of a translation is each function of the source."""

from collections import defaultdict
from collections.abc import Sequence

from harness.judging.files.reading import CodeFile, Unit
from harness.languages.entry import likeness, plain_name


def paired(sources: Sequence[CodeFile], translations: Sequence[CodeFile]) -> list[tuple[Unit, Unit | None]]:
    """A function is looked for in the file with its own file's name, and then in the files that have no such twin."""
    by_stem = defaultdict(list)
    for file in translations:
        by_stem[_stem(file)].append(file)
    stems = set(map(_stem, sources))
    spare = [unit for file in translations if _stem(file) not in stems for unit in file.units]
    pairs = []
    for file in sources:
        twin = max(by_stem[_stem(file)], key=lambda each: _shared_folders(file, each), default=None)
        own = twin.units if twin else spare if len(translations) == 1 else []
        found = [_by_name(unit, own) or _by_name(unit, spare) for unit in file.units]
        left = [unit for unit, other in zip(file.units, found, strict=True) if not other]
        unused = [unit for unit in own if unit.callee and not any(unit is each for each in found)]
        pairs += [
            (unit, other or _by_signature(unit, left, unused)) for unit, other in zip(file.units, found, strict=True)
        ]
    return pairs


def _stem(file: CodeFile) -> str:
    return plain_name(file.path.stem.replace("-", ""))


def _shared_folders(first: CodeFile, second: CodeFile) -> list[bool]:
    folders = (map(plain_name, reversed(each.path.parent.parts)) for each in (first, second))
    return [a == b for a, b in zip(*folders, strict=False)][:8]


def _by_name(unit: Unit, others: Sequence[Unit]) -> Unit | None:
    """Overloads may have become one function, or functions whose names only start alike."""
    if _is_constructor(unit):
        return next((each for each in others if _is_constructor(each) and _owner(each) == _owner(unit)), None)
    name = plain_name(unit.name)
    named = [each for each in others if plain_name(each.name) == name]
    is_overloaded = sum(each.name == unit.name for each in unit.file.units) > 1
    if is_overloaded:
        named += [each for each in others if plain_name(each.name).startswith(name) and _is_alike(unit, each)]
    fitting = [each for each in named if _takes_as_many(unit, each)]
    return max(fitting or ([] if is_overloaded else named), key=lambda each: _merit(unit, each), default=None)


def _merit(unit: Unit, other: Unit) -> tuple[int, ...]:
    if not (unit.callee and other.callee):
        return (0,)
    declared = [[each.declared for each in own.parameters] for own in (unit.callee, other.callee)]
    types = [each.type for each in unit.callee.parameters]
    return (
        1,
        _owner(unit) == _owner(other),
        declared[0] == declared[1],
        likeness(other.callee, types),
        unit.name == other.name,
        -abs(unit.line - other.line),
    )


def _by_signature(unit: Unit, left: Sequence[Unit], unused: Sequence[Unit]) -> Unit | None:
    """A function that was renamed is found if it is the only one left, on either side, with its parameters."""
    alike = [each for each in unused if _is_alike(unit, each) and not _is_constructor(each)]
    is_unique = len(alike) == 1 and sum(_is_alike(each, alike[0]) for each in left) == 1
    return alike[0] if is_unique else None


def _is_alike(unit: Unit, other: Unit) -> bool:
    if not (unit.callee and other.callee) or len(unit.callee.parameters) != len(other.callee.parameters):
        return False
    pairs = zip(unit.callee.parameters, other.callee.parameters, strict=True)
    return all(
        a.type.has("any") or b.type.has("any") or (a.type.depth, a.type.base.kind) == (b.type.depth, b.type.base.kind)
        for a, b in pairs
    )


def _takes_as_many(unit: Unit, other: Unit) -> bool:
    if not (unit.callee and other.callee):
        return True
    return len(unit.callee.parameters) in (*other.callee.arity, len(other.callee.parameters))


def _is_constructor(unit: Unit) -> bool:
    return bool(unit.owner and unit.callee is unit.owner.constructor)


def _owner(unit: Unit) -> str:
    return plain_name(unit.owner.name if unit.owner else "".join(unit.callee.owners[-1:]) if unit.callee else "")
