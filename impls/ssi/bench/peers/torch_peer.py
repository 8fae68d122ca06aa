"""PyTorch as variants of ssi: the same start, loss and steps, with its own triples.

The corpus, the links and the sampling are on the GPU. torch uses embedding_bag and autograd. In torch-unique, a batch
embeds each of its documents once. torch-sparse multiplies those with cuSPARSE, and torch-dense multiplies the whole
corpus as a dense matrix.
"""

from __future__ import annotations

import json
import math
from typing import Any

import torch
from torch.nn.functional import embedding_bag, pad

import breakeven_peer


class Trainer:
    def __init__(self, request: breakeven_peer.Request) -> None:
        self.request, self.axes = request, request.axes
        self.job = json.loads((request.folder / "jobs.json").read_text(encoding="utf-8"))[request.case]
        self.device = torch.device("cuda", request.device)
        corpus = breakeven_peer.map_tensors(request.folder / "corpus.safetensors")
        start = breakeven_peer.map_tensors(request.folder / f"start-{self.job['seed']}.safetensors")
        kinds = {"offsets": "<i8", "words": "<i4", "weights": "<f4", "links": "<i4"}  # PyTorch's indices are signed
        self.inputs = [self.load(corpus[name], kind) for name, kind in kinds.items()]
        self.padded = self.load(start["model"], "<f4")
        self.inputs.append(self.on_host(self.padded[:, : self.job["dimensions"]].contiguous()))
        self.output = self.on_host(torch.empty_like(self.inputs[-1]))
        self.held_out = self.load(corpus["held_out"], "<i4").T.long().to(self.device)
        self.gpu = breakeven_peer.Gpu(request.device)

    def on_host(self, tensor: Any) -> Any:
        return tensor if self.axes.get("host_memory") == "pageable" else tensor.pin_memory()

    def load(self, mapped: Any, kind: str) -> Any:
        """Copies an array out of its file, so that no upload reads the file on the clock."""
        return self.on_host(torch.from_numpy(mapped.astype(kind)))

    def upload(self) -> None:
        self.offsets, self.words, self.weights, links, rows = (each.to(self.device, copy=True) for each in self.inputs)
        self.links, self.sizes = links.long(), self.offsets.diff()
        self.u, self.b = (part.detach().requires_grad_() for part in (rows[:-1], rows[-1]))

    def download(self) -> None:
        self.output[:-1].copy_(self.u.detach())
        self.output[-1].copy_(self.b.detach())

    def rows_of(self, documents: Any) -> tuple[Any, Any, Any]:
        """Returns the documents' offsets, words and weights, as compressed sparse rows."""
        sizes = self.sizes[documents]
        offsets = pad(sizes.cumsum(0), (1, 0))
        at = torch.repeat_interleave(self.offsets[documents] - offsets[:-1], sizes)
        at += torch.arange(len(at), device=self.device)
        return offsets.int(), self.words[at], self.weights[at]

    def embed(self, documents: Any) -> Any:
        offsets, words, weights = self.rows_of(documents)
        return embedding_bag(words, self.u, offsets[:-1], mode="sum", per_sample_weights=weights) + self.b

    def leads(self, triples: Any, unique: bool) -> Any:
        if unique:
            documents, places = torch.unique(triples.flatten(), return_inverse=True)
            semantic = self.embed(documents).index_select(0, places)
        else:
            semantic = self.embed(triples.flatten())
        query, relevant, other = semantic.view(3, triples.shape[1], -1)
        return (query * (relevant - other)).sum(1)

    def draw(self, count: int) -> Any:
        pairs = self.links[torch.randint(len(self.links), (count,), device=self.device)].T
        other = torch.randint(len(self.sizes) - 2, (count,), device=self.device)
        for taken in pairs.aminmax(dim=0):
            other += other >= taken
        return torch.cat([pairs, other[None]])

    def train(self, triples: int) -> None:
        for batch in self.draw(triples).split(self.job["batch"], dim=1):
            loss = torch.relu(self.job["margin"] - self.leads(batch, self.request.variant == "torch-unique")).sum()
            u_gradient, b_gradient = torch.autograd.grad(loss, (self.u, self.b))
            with torch.no_grad():
                self.u.sub_(u_gradient, alpha=self.axes["rate"])
                if self.axes["bias"] == "on":
                    self.b.sub_(b_gradient, alpha=self.bias_rate(batch))

    def bias_rate(self, batch: Any) -> float:
        return float(self.axes["rate"] * min(1, self.job["most_bias_steps"] / batch.shape[1]))

    def summed_steps(self, semantic: Any, batch: Any) -> Any:
        """Returns each semantic vector's step against the gradient. `batch` holds places among those vectors."""
        query, relevant, other = semantic[batch]
        difference = relevant - other
        updates = (query * difference).sum(1, keepdim=True) < self.job["margin"]
        toward_query = query * updates
        steps = torch.cat([difference * updates, toward_query, -toward_query])
        return torch.zeros_like(semantic).index_add_(0, batch.flatten(), steps)

    def timed_step(self, triples: int, is_first: bool, fetches: bool) -> float:
        """Transfers are on the clock end to end. A resident step starts with L2 flushed, as the harness's own do."""
        resident = self.request.scope == "resident"

        def step() -> None:
            if is_first and not resident:
                self.upload()
            self.train(triples)
            if fetches and not resident:
                self.download()
            torch.cuda.synchronize()

        if is_first:
            torch.manual_seed(self.job["seed"])
        if is_first and resident:
            self.upload()
        if resident:
            self.gpu.flush_l2()
        torch.cuda.synchronize()
        return breakeven_peer.host_clock(step)

    def error(self) -> float:
        """NaN if the model has diverged."""
        with torch.no_grad():
            leads = self.leads(self.held_out, unique=True)
        return float((1 - leads.sign()).mean()) / 2 if leads.isfinite().all() else math.nan

    def run_to_target(self) -> breakeven_peer.Training:
        run, held, hold = breakeven_peer.Training(), 0, self.axes["hold"]
        has_fetched = False
        while held < hold:
            if run.steps >= self.axes["most_epochs"] or run.seconds >= self.request.training_budget:
                return run.give_up(f"did not reach its target by epoch {run.steps}")
            fetches = held + 1 == hold and not has_fetched  # once in a run, as in our own variants
            has_fetched |= fetches
            run.seconds += self.timed_step(self.job["epoch_triples"], run.steps == 0, fetches)
            run.steps += 1
            if math.isnan(error := self.error()):
                return run.give_up("diverged")
            run.quality.append((run.seconds, error))
            held = held + 1 if error <= self.job["target"] else 0
        return run

    def write_model(self) -> None:
        self.download()
        self.padded[:, : self.job["dimensions"]] = self.output
        breakeven_peer.write_tensors(self.request.output, {"model": self.padded.numpy()})


class SparseTrainer(Trainer):
    def train(self, triples: int) -> None:
        u, b = self.u.detach(), self.b.detach()
        for batch in self.draw(triples).split(self.job["batch"], dim=1):
            documents, places = torch.unique(batch, return_inverse=True)
            rows = torch.sparse_csr_tensor(*self.rows_of(documents), (len(documents), len(u)), check_invariants=False)
            sums = self.summed_steps(rows @ u + b, places)
            torch.addmm(u, rows.t(), sums, alpha=self.axes["rate"], out=u)
            if self.axes["bias"] == "on":
                b.add_(sums.sum(0), alpha=self.bias_rate(batch))


class DenseTrainer(Trainer):
    """Its tensors stay where they are from run to run, since a CUDA graph records their addresses."""

    def __init__(self, request: breakeven_peer.Request) -> None:
        super().__init__(request)
        self.staged = [each.to(self.device) for each in self.inputs]
        self.offsets, self.words, self.weights, links, rows = self.staged
        self.links, self.sizes = links.long(), self.offsets.diff()
        # Tensor cores want every side of a product to be a multiple of 8.
        documents, words, dimensions = (-(-size // 8) * 8 for size in (len(self.sizes), len(rows) - 1, rows.shape[1]))
        self.corpus = torch.zeros(documents, words, dtype=torch.half, device=self.device)
        self.wide_u = torch.zeros(words, dimensions, device=self.device)
        self.wide_b = torch.zeros(dimensions, device=self.device)
        self.u, self.b = self.wide_u[: len(rows) - 1, : rows.shape[1]], self.wide_b[: rows.shape[1]]
        self.graphs: dict[int, Any] = {}
        epoch = self.job["epoch_triples"]
        lengths = {epoch, round(self.axes.get("epochs", 1) * epoch) % epoch} - {0}
        self.upload()
        for triples in lengths:
            self.take_steps(triples)  # cuBLAS cannot start up inside a graph
            self.graphs[triples] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(self.graphs[triples]):
                self.take_steps(triples)

    def upload(self) -> None:
        for on_gpu, on_host in zip(self.staged, self.inputs, strict=True):
            on_gpu.copy_(on_host, non_blocking=True)
        links, rows = self.staged[-2:]
        self.links.copy_(links)
        self.u.copy_(rows[:-1])
        self.b.copy_(rows[-1])
        starts = torch.arange(len(self.sizes), device=self.device) * self.corpus.shape[1]
        places = torch.repeat_interleave(starts, self.offsets.diff(), output_size=len(self.words)) + self.words
        self.corpus.zero_().view(-1).scatter_(0, places, self.weights.half())

    def take_steps(self, triples: int) -> None:
        for batch in self.draw(triples).split(self.job["batch"], dim=1):
            sums = self.summed_steps(self.corpus @ self.wide_u.half() + self.wide_b, batch)
            self.wide_u.add_(self.corpus.T @ sums.half(), alpha=self.axes["rate"])
            if self.axes["bias"] == "on":
                self.wide_b.add_(sums.sum(0), alpha=self.bias_rate(batch))

    def train(self, triples: int) -> None:
        epoch = self.job["epoch_triples"]
        for done in range(0, triples, epoch):
            self.graphs[min(epoch, triples - done)].replay()


def main() -> None:
    request = breakeven_peer.Request()
    torch.cuda.set_device(request.device)
    trainer = {"torch-dense": DenseTrainer, "torch-sparse": SparseTrainer}.get(request.variant, Trainer)(request)
    epoch = trainer.job["epoch_triples"]
    run = None
    if request.axes["stop"] == "target":
        for _ in range(2):  # the allocator's pool grows in the first
            trainer.timed_step(epoch, is_first=True, fetches=True)
        seconds, run = request.measure_training(trainer.run_to_target)
        triples = run.steps * epoch
    else:
        triples = round(request.axes["epochs"] * epoch)
        seconds = request.measure(lambda: None, lambda: None, lambda _: trainer.timed_step(triples, True, True))
    counters = {"triples": triples, "batch": trainer.job["batch"], "error": trainer.error()}
    trainer.write_model()
    request.respond(seconds, {name: value for name, value in counters.items() if not math.isnan(value)}, run)


if __name__ == "__main__":
    main()
