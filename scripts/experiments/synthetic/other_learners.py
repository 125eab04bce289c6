"""SPAMS, scikit-learn or PyTorch learns a dictionary, with the settings of one of our configs."""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

Array = NDArray[np.float32]
SCIKIT_LEARN_SAMPLES = 200_000
AUTOENCODER_STEPS, AUTOENCODER_BATCH, AUTOENCODER_RATE = 4000, 256, 0.01


def learn_by_spams(samples: Array, config: dict[str, Any]) -> Array:
    """It takes as many mini-batches as we do, of the same size."""
    import spams

    dictionary, coding = config["dictionary"], config["coding"]
    mode, amount = (2, coding["lambda"]) if coding["method"] == "lasso" else (3, coding["k"])
    atoms = spams.trainDL(
        samples.T,
        K=dictionary["atoms"],
        mode=mode,
        lambda1=amount,
        iter=dictionary["steps"],
        batchsize=dictionary["batch"],
        numThreads=1,
        verbose=False,
    )
    return np.asarray(atoms.T)


def learn_by_scikit_learn(samples: Array, config: dict[str, Any]) -> Array:
    """It learns with the lasso only, and goes on far beyond its own rule for stopping."""
    from sklearn.decomposition import MiniBatchDictionaryLearning
    from sklearn.exceptions import ConvergenceWarning

    # It warns of each code whose duality gap ends a little above its tolerance.
    warnings.simplefilter("ignore", ConvergenceWarning)
    learner = MiniBatchDictionaryLearning(
        config["dictionary"]["atoms"],
        alpha=config["coding"]["lambda"],
        fit_algorithm="cd",
        max_iter=SCIKIT_LEARN_SAMPLES // len(samples),
        max_no_improvement=None,
        tol=0,
        random_state=config["seed"],
    )
    return np.asarray(learner.fit(samples).components_)


def learn_by_autoencoder(samples: Array, config: dict[str, Any]) -> Array:
    """A top-k autoencoder (Makhzani and Frey 2013). The planted weights have both signs, so it
    keeps the k features of the largest size."""
    import torch
    from torch.nn import functional

    torch.manual_seed(config["seed"])
    rows, k = torch.from_numpy(samples), config["coding"]["k"]
    decoder = functional.normalize(torch.randn(config["dictionary"]["atoms"], rows.shape[1]))
    encoder = decoder.clone().requires_grad_()
    optimizer = torch.optim.Adam([encoder, decoder.requires_grad_()], AUTOENCODER_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, AUTOENCODER_STEPS)
    for _ in range(AUTOENCODER_STEPS):
        batch = rows[torch.randint(len(rows), (AUTOENCODER_BATCH,))]
        features = batch @ encoder.T
        chosen = features.detach().abs().topk(k, sorted=False).indices
        codes = torch.zeros_like(features).scatter(1, chosen, features.gather(1, chosen))
        optimizer.zero_grad()
        functional.mse_loss(codes @ decoder, batch).backward()
        optimizer.step()
        schedule.step()
        decoder.detach().copy_(functional.normalize(decoder.detach()))
    return np.asarray(decoder.detach().numpy())


def main(learner: str, config: str, samples: str, output: str) -> None:
    learn = {
        "spams": learn_by_spams,
        "scikit-learn": learn_by_scikit_learn,
        "autoencoder": learn_by_autoencoder,
    }[learner]
    np.save(output, learn(np.load(samples), yaml.safe_load(Path(config).read_text())))


if __name__ == "__main__":
    main(*sys.argv[1:])
