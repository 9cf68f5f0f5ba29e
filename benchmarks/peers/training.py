import copy
import math

import torch
from torch import nn
from torch.nn import functional as F


class Reverse(torch.autograd.Function):
    @staticmethod
    def forward(context, x, weight):
        context.weight = weight
        return x.view_as(x)

    @staticmethod
    def backward(context, gradient):
        return -context.weight * gradient, None


def entropy(p):
    return -(p * p.clamp_min(1e-12).log()).sum(-1) / math.log(p.shape[-1])


def move(prototypes, seen, latent, members):
    counts = members.sum(0)[:, None]
    present = counts.clamp(max=1)
    prototypes += (members.T @ latent / counts.clamp(min=1) - prototypes) * present * (1 - 0.9 * seen)
    torch.maximum(seen, present, out=seen)


def spada_trial(source, labels, target, foreach, epochs=300, batch=16):
    """The defaults of spada(): the same network, losses, batches and validation."""
    torch.manual_seed(0)
    classes = int(labels.max()) + 1
    both = torch.cat([source, target])
    source, target = ((x - both.mean(0)) / both.std(0) for x in (source, target))
    order = torch.randperm(len(target))
    held = round(len(target) * 2 / 15)
    subsets, adapted = (target[order[:held]], target[order[held : 2 * held]]), target[order[2 * held :]]

    def block(inputs, outputs):
        return [nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU(), nn.Dropout(0.2)]

    extractor = nn.Sequential(*block(source.shape[1], 128), *block(128, 64))
    head = nn.Linear(64, classes)
    discriminator = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
    model = nn.ModuleList([extractor, head, discriminator])
    optimiser = torch.optim.RMSprop(model.parameters(), 5e-5, momentum=0.9, weight_decay=1e-5, foreach=foreach)
    prototypes, seen = torch.zeros(2, classes, 64), torch.zeros(2, classes, 1)
    domains = torch.cat([torch.zeros(batch, 1), torch.ones(batch, 1)])
    steps = math.ceil(len(source) / batch)
    best = (-math.inf, None)

    def score(rows):
        latent = extractor(rows)
        p = head(latent).softmax(1)
        confidence, guess = p.max(1)
        sure = confidence > 0.8
        blended = 0.8 * F.normalize(prototypes[0]) + 0.2 * F.normalize(prototypes[1])
        compact = F.cosine_similarity(latent[sure], blended[guess[sure]]).mean().nan_to_num()
        return float(entropy(p.mean(0)) - entropy(p).mean() + 0.5 * compact + 0.1 * sure.float().mean())

    for epoch in range(epochs):
        model.train()
        drawn = torch.randperm(steps * batch).view(steps, batch) % len(source)
        others = torch.randint(len(adapted), (steps, batch))
        for step in range(steps):
            y = labels[drawn[step]]
            latent = extractor(torch.cat([source[drawn[step]], adapted[others[step]]]))
            (hs, ht), (zs, zt) = latent.chunk(2), head(latent).chunk(2)
            with torch.no_grad():
                doubt = entropy((zt / 1.2).softmax(1))
                gate, guess = (doubt <= 0.6).float(), zt.argmax(1)
                move(prototypes[0], seen[0], hs, F.one_hot(y, classes).float())
                move(prototypes[1], seen[1], ht, F.one_hot(guess, classes) * gate[:, None])
                wt = (0.9 + 0.1 * F.cosine_similarity(ht, prototypes[1][guess])) * (1 - doubt) * gate
            likeness = F.cosine_similarity(hs, prototypes[0][y])
            ramp = 2 / (1 + math.exp(-10 * (epoch * steps + step) / (epochs * steps))) - 1
            loss = (
                ((0.9 + 0.1 * likeness.detach()) * F.cross_entropy(zs, y, reduction="none", label_smoothing=0.1)).mean()
                + 0.05 * (wt * F.cross_entropy(zt, guess, reduction="none")).sum() / gate.sum().clamp(min=1)
                + F.binary_cross_entropy_with_logits(discriminator(Reverse.apply(latent, ramp)), domains)
                + 0.2 * (1 - likeness.mean())
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            total = sum(map(score, subsets))
        if total > best[0]:
            best = (total, copy.deepcopy(model.state_dict()))
    return best[0]


def spada(data):
    source, labels, target = (torch.from_numpy(data[name]) for name in ("source", "labels", "target"))
    foreach = True if data["foreach"] else None
    name = "PyTorch, multi-tensor optimiser" if foreach else "PyTorch"
    return {name: lambda: spada_trial(source.float(), labels.long(), target.float(), foreach)}
