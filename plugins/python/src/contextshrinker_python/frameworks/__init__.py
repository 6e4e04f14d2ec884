"""The frameworks of Python, a module for each."""

from contextshrinker.core import Framework
from contextshrinker_python.frameworks.celery import Celery
from contextshrinker_python.frameworks.django import Django
from contextshrinker_python.frameworks.django_models import DjangoModels
from contextshrinker_python.frameworks.django_requests import DjangoRequests
from contextshrinker_python.frameworks.django_urls import DjangoUrls
from contextshrinker_python.frameworks.dramatiq import Dramatiq
from contextshrinker_python.frameworks.factory_boy import FactoryBoy
from contextshrinker_python.frameworks.fastapi import FastApi
from contextshrinker_python.frameworks.flask import Flask
from contextshrinker_python.frameworks.http import Http
from contextshrinker_python.frameworks.jinja import Jinja
from contextshrinker_python.frameworks.pydantic import Pydantic
from contextshrinker_python.frameworks.pytest import Pytest
from contextshrinker_python.frameworks.rest_framework import RestFramework
from contextshrinker_python.frameworks.sqlalchemy import SqlAlchemy
from contextshrinker_python.frameworks.unittest import Unittest
from contextshrinker_python.frameworks.wtforms import WtForms

FRAMEWORKS: list[Framework] = [
    Celery(),
    Django(),
    DjangoModels(),
    DjangoRequests(),
    DjangoUrls(),
    Dramatiq(),
    FactoryBoy(),
    FastApi(),
    Flask(),
    Http(),
    Jinja(),
    Pydantic(),
    Pytest(),
    RestFramework(),
    SqlAlchemy(),
    Unittest(),
    WtForms(),
]
