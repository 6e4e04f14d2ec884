"""Kotlin's frameworks. Spring's routes are read by the Java plugin."""

from contextshrinker_kotlin.frameworks.facades import Facades
from contextshrinker_kotlin.frameworks.ktor import Ktor

FRAMEWORKS = [Ktor(), Facades()]
