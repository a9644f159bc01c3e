"""An LSTM encoder and decoder with global attention (Luong et al., 2015), and one table of embeddings."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from harness_baselines.modeling.decoder import decoding_bytes
from harness_baselines.modeling.ops import linear, prepacked
from harness_baselines.modeling.output import cross_entropy, vocabulary
from harness_baselines.modeling.packing import Packed, PairBatch
from harness_baselines.modeling.search import parent_rows

State = tuple[Tensor, Tensor]


class Recurrent(nn.Module):
    """Only the output projection, which is most of the work, leaves fp32."""

    packed = False

    def __init__(
        self, vocabulary_size: int, hidden: int, encoder_layers: int, decoder_layers: int, dropout: float
    ) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(vocabulary_size, hidden)
        nn.init.normal_(self.embeddings.weight, std=hidden**-0.5)
        between = [dropout * (layers > 1) for layers in (encoder_layers, decoder_layers)]
        self.reader = nn.LSTM(hidden, hidden // 2, encoder_layers, True, True, between[0], bidirectional=True)
        self.writer = nn.LSTM(hidden, hidden, decoder_layers, True, True, between[1])
        self.query, self.combine = nn.Linear(hidden, hidden, bias=False), nn.Linear(2 * hidden, hidden)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))
        self.dropout, self.dtype = nn.Dropout(dropout), torch.float32

    def compute_in(self, dtype: torch.dtype) -> None:
        self.dtype = dtype

    def embed(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embeddings(ids) * self.embeddings.embedding_dim**0.5)

    def read(self, sources: Packed) -> tuple[Tensor, State]:
        """Returns [examples, longest, hidden], and the decoder's first state: each layer has the encoder's last."""
        x, lengths = self.embed(sources.padded(sources.ids)), sources.offsets.diff().cpu()
        memory, last = self.reader(pack_padded_sequence(x, lengths, batch_first=True, enforce_sorted=False))
        h, c = (torch.cat([each[-2], each[-1]], 1).repeat(self.writer.num_layers, 1, 1) for each in last)
        return pad_packed_sequence(memory, batch_first=True)[0], (h, c)

    def attend(self, states: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """Returns [examples, queries, hidden], ready for the output projection."""
        context = F.scaled_dot_product_attention(self.query(states), memory, memory, mask[:, None], scale=1)
        return self.dropout(self.combine(torch.cat([context, states], 2)).tanh()).to(self.dtype)

    def loss(self, batch: PairBatch) -> Tensor:
        (memory, state), targets = self.read(batch.sources), batch.targets
        states, _ = self.writer(self.embed(targets.padded(targets.ids)), state)
        x = self.attend(states, memory, batch.sources.mask())[targets.mask()]
        return cross_entropy(x, self.embeddings.weight, self.bias, batch.labels)

    def encode(self, sources: Packed, beam: int, graphs: bool = False) -> "_Decoding":
        return _Decoding(self, sources, beam)

    def decoding_bytes(self, source_length: int, steps: int, beam: int) -> int:
        return decoding_bytes(self.writer.num_layers, self.embeddings.weight, torch.float32, source_length, 1, beam)


class _Decoding:
    def __init__(self, model: Recurrent, sources: Packed, beam: int) -> None:
        self.model, self.beam, self.mask = model, beam, sources.mask()
        self.memory, (h, c) = model.read(sources)
        self.state = h.repeat_interleave(beam, 1), c.repeat_interleave(beam, 1)
        self.projection = prepacked(vocabulary(model.embeddings.weight, model.bias, model.dtype))

    def step(self, tokens: Tensor) -> Tensor:
        states, self.state = self.model.writer(self.model.embed(tokens[:, None]), self.state)
        x = self.model.attend(states.reshape(len(self.memory), self.beam, -1), self.memory, self.mask)
        return linear(x.flatten(0, 1), self.projection)

    def reorder(self, parents: Tensor, kept: Tensor | None) -> None:
        rows = parent_rows(parents, kept)
        self.state = self.state[0][:, rows], self.state[1][:, rows]
        if kept is not None:
            self.memory, self.mask = self.memory[kept], self.mask[kept]
