"""The default classifier. It has nothing to configure."""

from newsfilterd.api import Plugin

PLUGIN = Plugin(
    "logistic",
    "newsfilterd_plugins.classifiers.logistic.classifier:Logistic",
    summary="The default: logistic regression on words, latent topics and sources",
)
