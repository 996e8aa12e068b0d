"""Made-up populations whose true values are known, for the simulations and the races."""

from statistics import NormalDist

import numpy as np


def separation(auc):
    """The distance between two unit normals that gives this AUC."""
    return NormalDist().inv_cdf(auc) * 2**0.5


def probability(evidence, distance, prevalence):
    log_odds = distance * evidence - distance**2 / 2 + np.log(prevalence / (1 - prevalence))
    return 1 / (1 + np.exp(-log_odds))


def two_classes(rng, rows, prevalence=0.3, auc=0.85):
    """The truth, and calibrated probabilities."""
    truth = (rng.random(rows) < prevalence).astype(np.int64)
    distance = separation(auc)
    return truth, probability(rng.normal(size=rows) + distance * truth, distance, prevalence)


def many_classes(rng, rows, shares, strength=2.0):
    """The truth, and calibrated probabilities with a column for each class."""
    truth = rng.choice(len(shares), rows, p=shares)
    evidence = rng.normal(size=(rows, len(shares)))
    evidence[np.arange(rows), truth] += strength
    odds = np.exp(strength * evidence) * shares
    return truth, odds / odds.sum(axis=1, keepdims=True)


def rivals(rng, rows, aucs, prevalence=0.3, correlation=0.7):
    """The truth, and the probabilities of models that share part of their noise."""
    truth = (rng.random(rows) < prevalence).astype(np.int64)
    shared = rng.normal(size=rows) * correlation**0.5
    scores = {}
    for place, auc in enumerate(aucs):
        distance, own = separation(auc), rng.normal(size=rows) * (1 - correlation) ** 0.5
        scores[f"m{place}"] = probability(shared + own + distance * truth, distance, prevalence)
    return truth, scores
