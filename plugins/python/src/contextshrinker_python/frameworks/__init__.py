"""Python's frameworks, a file for each."""

from contextshrinker_python.frameworks.fastapi import FastApi
from contextshrinker_python.frameworks.http_clients import HttpClients

FRAMEWORKS = [FastApi(), HttpClients()]
