"""Ruby."""

from harness.languages.language import Language

LANGUAGE = Language(
    name="ruby",
    title="Ruby",
    suffixes=(".rb",),
    fences=("ruby", "rb"),
    function_nodes=("method", "singleton_method"),
    typed=False,
)
