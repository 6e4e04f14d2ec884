"""Rust's frameworks, a file for each."""

from contextshrinker_rust.frameworks.actix import Actix
from contextshrinker_rust.frameworks.axum import Axum

FRAMEWORKS = [Axum(), Actix()]
