"""Pretrained models and their tokenizers. Planning needs only `families`, `hub` and `stage`, which import no torch."""
