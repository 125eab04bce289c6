"""The wide residual network and the reader in PyTorch, under our tensor names.

The cross-checks in tests/torch and the benchmarks share these.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

WORD_BYTES = 16


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, dropout: float) -> None:
        super().__init__()
        self.norm1 = nn.BatchNorm2d(inputs)
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.norm2 = nn.BatchNorm2d(outputs)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.shortcut = (
            nn.Conv2d(inputs, outputs, 1, stride, bias=False) if inputs != outputs else None
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, values: Tensor) -> Tensor:
        active = self.norm1(values).relu_()
        inner = self.dropout(self.norm2(self.conv1(active)).relu_())
        return self.conv2(inner) + (self.shortcut(active) if self.shortcut else values)


class WideResNet(nn.Module):
    def __init__(self, depth: int, width: int, classes: int = 10, dropout: float = 0) -> None:
        super().__init__()
        self.stem = nn.Conv2d(3, 16, 3, 1, 1, bias=False)
        self.blocks = nn.Sequential()
        channels = 16
        for stage in range(3):
            for index in range(depth // 6):
                outputs, stride = (16 << stage) * width, 2 if stage and not index else 1
                self.blocks.append(Block(channels, outputs, stride, dropout))
                channels = outputs
        self.norm = nn.BatchNorm2d(channels)
        self.output = nn.Linear(channels, classes)
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_uniform_(module.weight)

    def forward(self, images: Tensor) -> Tensor:
        return self.output(self.norm(self.blocks(self.stem(images))).relu_().mean((2, 3)))


@dataclass
class Question:
    passage: list[str]
    question: list[str]
    answer: str


class Reader(nn.Module):
    """`rows` gives a word's row of the table of vectors."""

    def __init__(
        self,
        rows: Callable[[str], int],
        words: int,
        size: int,
        filters: int,
        hidden: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.rows = rows
        self.words = nn.Embedding(words, size)
        self.chars = nn.Embedding(256, 8)
        self.char_conv = nn.Conv1d(8, filters, 5)
        size += filters
        self.gates = nn.ModuleList(nn.Linear(size, size) for _ in range(2))
        self.transforms = nn.ModuleList(nn.Linear(size, size) for _ in range(2))
        self.contextual = nn.LSTM(size, hidden, bidirectional=True)
        self.similarity = nn.Linear(6 * hidden, 1, bias=False)
        self.modeling = nn.ModuleList(
            nn.LSTM(k * hidden, hidden, bidirectional=True) for k in (8, 2)
        )
        self.flow_output = nn.Linear(8 * hidden, 1)
        self.model_output = nn.Linear(2 * hidden, 1)
        self.dropout = nn.Dropout(dropout)
        self.packs = True

    def embed(self, words: list[str]) -> Tensor:
        letters = torch.tensor(
            [list(w.encode()[:WORD_BYTES].ljust(WORD_BYTES, b"\0")) for w in words]
        )
        spelling = (
            self.char_conv(self.dropout(self.chars(letters)).transpose(1, 2)).max(2)[0].relu()
        )
        values = torch.cat([spelling, self.words(torch.tensor([self.rows(w) for w in words]))], 1)
        for gate_layer, transform in zip(self.gates, self.transforms, strict=True):
            values = torch.lerp(values, transform(values).relu(), gate_layer(values).sigmoid())
        return values

    def recur(self, lstm: nn.LSTM, values: Tensor, lengths: Tensor) -> Tensor:
        """Packing is PyTorch's own way to skip padding. Running each direction on its own copy of
        the batch, aligned at its start, gives the same states through the faster fused kernel."""
        if self.packs:
            packed = pack_padded_sequence(values, lengths, batch_first=True, enforce_sorted=False)
            return pad_packed_sequence(lstm(packed)[0], batch_first=True)[0]
        mirror = (lengths[:, None] - 1 - torch.arange(values.shape[1])) % values.shape[1]
        batch = torch.arange(len(values))[:, None]
        start = (values.new_zeros(1, len(values), lstm.hidden_size),) * 2
        forward, backward = (
            torch.lstm(inputs, start, weights, True, 1, 0.0, True, False, True)[0]
            for inputs, weights in zip(
                (values, values[batch, mirror]), lstm.all_weights, strict=True
            )
        )
        return torch.cat([forward, backward[batch, mirror]], 2)

    def forward(self, batch: list[Question]) -> Tensor:
        """The mean loss."""
        words = sorted({word for item in batch for word in item.passage + item.question})
        number, vectors = {word: i for i, word in enumerate(words)}, self.embed(words)

        def read(texts: list[list[str]]) -> tuple[Tensor, Tensor]:
            tokens = pad_sequence([torch.tensor([number[w] for w in t]) for t in texts], True, -1)
            inputs = self.dropout(vectors[tokens])
            return tokens, self.recur(self.contextual, inputs, (tokens >= 0).sum(1))

        tokens, passage = read([item.passage for item in batch])
        asked, question = read([item.question for item in batch])
        own, other, both = self.similarity.weight[0].chunk(3)
        similar = (
            (passage * both) @ question.mT
            + (passage @ own)[..., None]
            + (question @ other)[:, None]
        )
        similar = similar.masked_fill(asked[:, None] < 0, -torch.inf)
        attended = similar.softmax(2) @ question
        summary = (
            similar.max(2)[0].masked_fill(tokens < 0, -torch.inf).softmax(1)[:, None] @ passage
        )
        flow = self.dropout(
            torch.cat([passage, attended, passage * attended, passage * summary], 2)
        )
        model = flow
        for lstm in self.modeling:
            model = self.dropout(self.recur(lstm, model, (tokens >= 0).sum(1)))
        scores = (self.flow_output(flow) + self.model_output(model))[..., 0]

        entities = torch.tensor([word.startswith("@entity") for word in words] + [False])[tokens]
        allowed = torch.where(entities.any(1, keepdim=True), entities, tokens >= 0)
        logs = functional.log_softmax(scores.masked_fill(~allowed, -torch.inf), 1)
        answers = torch.tensor([number[item.answer] for item in batch])
        return -logs.masked_fill(tokens != answers[:, None], -torch.inf).logsumexp(1).mean()
