"""The default classifier. It has nothing to configure."""

from newsfilterd.api import Plugin

VERSION = 2
"""Raise this when old models no longer fit the code."""

PLUGIN = Plugin(
    "logistic",
    "newsfilterd_plugins.classifiers.logistic.classifier:Logistic",
    summary="The default: logistic regression on words, latent topics and sources",
)
