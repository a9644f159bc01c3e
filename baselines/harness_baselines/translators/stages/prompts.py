"""How a decoder-only model is asked for a translation."""

from functools import cache

import numpy as np

from harness.languages import language_title
from harness_baselines.backbones.vocabulary import Vocabulary
from harness_baselines.translators.recipes import ENGLISH


class TranslationPrompts:
    """Fenced code and a request, as such models have often read. A trained model depends on this very wording."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._tokens = cache(lambda text: vocabulary.encode([text])[0])

    def prompt(self, ids: np.ndarray, language: str, into: str) -> np.ndarray:
        """Returns the prompt without its last token, which starts the answer."""
        before = self._tokens("" if language == ENGLISH else f"```{language}\n")
        after = self._tokens("" if language == ENGLISH else "\n```")
        parts = self._vocabulary.before_code, before, ids, after, self._request(into)[:-1]
        return np.concatenate([np.asarray(part, np.int64) for part in parts])

    def start(self, into: str) -> int:
        return int(self._request(into)[-1])

    def _request(self, into: str) -> np.ndarray:
        fence = "" if into == ENGLISH else f"```{into}\n"
        return self._tokens(f"\n\nThe same function in {language_title(into)}:\n\n{fence}")
