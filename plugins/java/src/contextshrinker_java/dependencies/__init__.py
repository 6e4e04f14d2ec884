"""Finds the jars that a build names in Maven's and Gradle's caches, without running either.

Where the build's files do not tell a version, as when a Gradle plugin manages it, the newest one in
the cache stands for it.
"""

from collections import deque

from contextshrinker.core import Dependencies, Package, Workspace
from contextshrinker_java.dependencies import gradle
from contextshrinker_java.dependencies.caches import Artifact, Caches
from contextshrinker_java.dependencies.jars import JarModules, unpack
from contextshrinker_java.dependencies.poms import Poms

_MOST_JARS = 600


def installed_packages(workspace: Workspace) -> list[Dependencies]:
    caches = Caches(workspace)
    poms = Poms(workspace, caches)
    wanted = [*poms.required(), *gradle.required(workspace)]
    if not wanted:
        return []
    cached: set[str] = set()
    seen: set[str] = set()
    packages: list[Package] = []
    pending = deque(wanted)
    while pending and len(packages) < _MOST_JARS:
        artifact = pending.popleft()
        if artifact.key not in seen:
            seen.add(artifact.key)
            if found := caches.find(artifact):
                cached.add(artifact.key)
                pending += poms.passed_on(found)
                packages += _packages(caches, found)
    missing = sorted({artifact.name for artifact in wanted if artifact.key not in cached})
    place = "Maven's and Gradle's caches"
    return [Dependencies(place, "", tuple(packages), tuple(missing), unpack=unpack)]


def _packages(caches: Caches, artifact: Artifact) -> list[Package]:
    """None for an artifact that only names others."""
    jar = caches.file(artifact, ".jar")
    if jar is None:
        return []
    modules = JarModules(jar, caches.file(artifact, "-sources.jar") or jar)
    return [Package(artifact.key, artifact.version, modules, archive=jar)]
