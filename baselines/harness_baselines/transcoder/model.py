"""An XLM encoder and decoder for one direction, in the form that `generate` searches."""

from functools import partial

from harness_baselines.modeling.decoder import IncrementalDecoder, decoding_bytes
from harness_baselines.modeling.encoder import encode
from harness_baselines.modeling.hardware import Hardware
from harness_baselines.modeling.ops import linear, prepacked
from harness_baselines.modeling.output import vocabulary
from harness_baselines.modeling.packing import Packed
from harness_baselines.transcoder.checkpoint import Checkpoint
from harness_baselines.transcoder.weights import Side


class Xlm:
    def __init__(self, checkpoint: Checkpoint, source: str, target: str, eps: float, hardware: Hardware) -> None:
        self.dtype = hardware.dtype
        encoder = Side(checkpoint, "encoder", source, eps, hardware.device, self.dtype)
        decoder = Side(checkpoint, "decoder", target, eps, hardware.device, self.dtype)
        if encoder.width != decoder.width:
            raise checkpoint.refusal("its encoder and its decoder differ in width")
        self.embed_source, self.embed_target = encoder.embeddings(), decoder.embeddings()
        self.encoder = [encoder.encoder_layer(index) for index in range(encoder.depth)]
        self.decoder = [decoder.decoder_layer(index) for index in range(decoder.depth)]
        self.head = partial(linear, module=prepacked(vocabulary(*decoder.output(), self.dtype)))

    def encode(self, sources: Packed, beam: int, graphs: bool = False) -> IncrementalDecoder:
        memory = encode(self.encoder, self.embed_source(sources.ids, sources.positions), sources, (0, 0))
        return IncrementalDecoder(self.embed_target, self.decoder, self.head, memory, sources, beam, graphs)

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        return decoding_bytes(len(self.decoder), self.embed_target.tokens, self.dtype, source_length, steps, beam)
