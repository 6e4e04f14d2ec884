"""Mockito's mocks, and the assertions of JUnit and Guava, have the types that they are given."""

from contextshrinker.core import Framework
from contextshrinker_java.frameworks.common import STUBS


class Mockito(Framework):
    name = "mockito"
    languages = ("java",)
    stubs = dict.fromkeys(
        ["org.mockito", "org.junit", "org.junit.jupiter.api", "com.google.common.base"],
        STUBS / "Mockito.java.stub",
    )
